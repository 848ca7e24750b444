"""Policy as code: YAML files in, frozen models out."""

from gugabobo.config.policy.agents import Agent, Skill
from gugabobo.config.policy.document import Policy
from gugabobo.config.policy.grants import ALL, DEFAULT, Grant
from gugabobo.config.policy.projects import Project
from gugabobo.config.policy.repos import Repo

__all__ = ["ALL", "DEFAULT", "Agent", "Grant", "Policy", "Project", "Repo", "Skill"]
