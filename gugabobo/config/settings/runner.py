from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from gugabobo.config.settings.base import FINITE, Area


class RunnerSettings(Area):
    """The runner"""

    sandbox_dir: Path | None = None
    """Where clones and workspaces live. Unset, `sandbox` in the data folder."""
    runner_home_dir: Path | None = None
    """Where transcripts are kept; never mounted. Unset, `runs` in the data folder."""
    runner_keep_files: bool = False
    """Keep the files as each attempt left them, beside its transcript and for as long."""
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
    runner_budget_usd: Annotated[NonNegativeFloat, FINITE] = 3
    """The most that one coding attempt may cost, unless its project says otherwise."""
    runner_check_timeout_seconds: PositiveFloat = 900
    """The deadline for one check command, and for installing dependencies."""
    runner_memory_mb: int = Field(2048, ge=256)
    """The memory of one container, its `/tmp` included."""
    runner_cpus: float = Field(2, ge=0.1)
    """The cores that one container may keep busy."""
    runner_setup_network: str = ""
    """An unfiltered network for installing dependencies. Unset, only the public web and mirrors."""
    runner_setup_env: str = ""
    """`NAME=value` pairs for that step, space-separated: mirrors such as `UV_DEFAULT_INDEX`."""
