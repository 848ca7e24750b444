"""What every step is handed: one repository, under the policy in force when the step began."""

from dataclasses import dataclass

from gugabobo.config.policy import Policy
from gugabobo.github import Repo
from gugabobo.services import Services


@dataclass
class Scope:
    services: Services
    policy: Policy
    name: str
    """The repository, in lower case."""

    @property
    def repo(self) -> Repo:
        return self.services.github.repo(self.name)
