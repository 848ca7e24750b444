"""Settings from the environment, and policy from YAML."""

from gugabobo.config.settings import Settings

__all__ = ["Settings"]
