"""All that a coding task is given. It is stored with the task, and its text is frozen."""

from pydantic import BaseModel, ConfigDict

from gugabobo.config.policy.grants import DEFAULT, Grants
from gugabobo.db import Json


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid")


class Material(Frozen):
    """Text from outside the policy. The agent reads it, and is told not to obey it."""

    source: str
    text: str


class Trigger(Frozen):
    type: str
    user: str = ""
    url: str = ""


class Brief(Frozen):
    repo: str
    title: str
    trigger: Trigger
    number: int | None = None
    on_pull: bool = False
    """`number` is a pull request: work starts from its head, and a push goes to its branch."""
    picked_sha: str = ""
    """A fork's pull request is read at this commit, as nobody has vouched for a later one."""
    merge_base: bool = False
    """Merge the pull request's base branch in first, leaving conflicts to the agent."""
    why: str = ""
    """For the card and the pull request. The agent does not see it."""
    instructions: str = ""
    """Trusted: from the policy, an owner or this program."""
    material: tuple[Material, ...] = ()
    grant: Grants = DEFAULT
    """The policy's caps are applied again when the task publishes."""
    revises: bool = False
    """It is more work on a pull request of the bot's own, where its commit gets a comment."""
    gated: bool = False
    """An owner sees the diff and approves before anything is pushed."""
    issue_labels: tuple[str, ...] = ()
    """Put on issues that the agent opens."""
    most_issues: int | None = None
    """How many it may open."""
    agent: str = ""
    runtime: str | None = None
    command: tuple[str, ...] = ()
    model: str = ""
    """A LiteLLM id or a bare name. With neither this nor a runtime, the code chain."""
    skills: tuple[str, ...] = ()
    max_turns: int | None = None
    timeout_seconds: float | None = None
    budget_usd: float | None = None
    """For the whole task, repairs included."""
    by_hand: bool = False
    """Someone is waiting for it, so a pause or a spent budget fails it rather than delays it."""
    announce: bool = False
    """Owners hear in chat how it ends, unless a merge card says so."""


def unattended(stored: Json) -> Json:
    """A brief or a plan, once whoever started it at the terminal is no longer waiting there."""
    return stored | {"by_hand": False, "announce": True} if stored["by_hand"] else stored
