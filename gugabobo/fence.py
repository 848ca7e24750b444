"""The last look at a job's lease before a write to an outside service, which cannot check one."""

import time
from collections.abc import Callable
from contextvars import ContextVar

from gugabobo.errors import Later

held_until: ContextVar[Callable[[], float]] = ContextVar("held_until")
"""Gives the `time.monotonic()` until which no other worker can have the running job."""
job_id: ContextVar[int | None] = ContextVar("job_id", default=None)
"""The running job, for the log."""


def check() -> None:
    """A process that was frozen must not go on with a write that its successor has made."""
    if (deadline := held_until.get(None)) and deadline() < time.monotonic():
        raise Later(0, "the lease ran out")
