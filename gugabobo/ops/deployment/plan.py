"""What the deployer goes by: root's own `deploy.toml`, the bot's offer, and its journal."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from gugabobo.errors import Refusal
from gugabobo.locales import Language


class Plan(BaseModel):
    """No command here comes from the bot's settings, which the bot can write."""

    model_config = ConfigDict(extra="forbid")

    home: Path = Path("/var/lib/gugabobo")
    """The bot's working folder. Its owner is the bot's account."""
    staging_user: str = "gugabobo-staging"
    steps: list[str] = [
        "make install",
        "make lint",
        "make test",
        ".venv/bin/python -m hatchling build -t wheel",
    ]
    environment: dict[str, str] = {}
    """For every command: mirrors and proxies."""
    image_options: list[str] = []
    stop: str = "systemctl stop gugabobo.service"
    start: str = "systemctl start gugabobo.service"
    step_seconds: PositiveFloat = 1800
    health_seconds: PositiveFloat = 180


def read_plan(path: Path) -> Plan:
    try:
        return Plan.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise Refusal("deployment.bad_plan", path=path, cause=error) from None


class Offer(BaseModel):
    """The tip of the branch, and the few settings that deploying it needs."""

    revision: str = Field(pattern="^[0-9a-f]{40,64}$")
    fast_forward: bool
    health_url: str = Field(pattern="^http://")
    engine: Literal["docker", "podman"]
    image: str = Field(pattern=r"^\w")
    language: Language


class Journal(BaseModel):
    """Written before each step that would need undoing, so that the next run can finish."""

    offer: Offer
    previous: str
    phase: Literal["staging", "held", "released", "deployed", "failed"] = "staging"
    new_image: bool = False
    migrates: bool = False
    backup: str = ""
    detail: str = ""
