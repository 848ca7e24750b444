from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat

from gugabobo.config.settings.base import Area


class RunnerSettings(Area):
    """The runner"""

    sandbox_dir: Path | None = None
    """Where clones and workspaces live. Unset, `sandbox` in the data folder."""
    runner_home_dir: Path | None = None
    """Where transcripts are kept; never mounted. Unset, `runs` in the data folder."""
    runner_container_runtime: Literal["docker", "podman"] = "docker"
    """Whose socket the Docker SDK uses."""
    runner_container_image: str = "gugabobo-runner:local"
    """The image that `gugabobo runner build` makes."""
    claude_bin: str = "claude"
    """The Claude Code command inside the image."""
    claude_timeout_seconds: PositiveFloat = 900
    """The deadline for one coding attempt."""
    code_deepseek_runner_model: str = "deepseek-v4-pro[1m]"
    """The model that Claude Code asks DeepSeek for."""
