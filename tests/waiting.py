"""Waiting for a condition, never for a length of time."""

import asyncio
import inspect
import os
import time

PATIENCE_SECONDS = float(os.environ.get("TEST_PATIENCE_SECONDS", 90))


async def until(condition, what=None, seconds=PATIENCE_SECONDS):
    """The first true value of `condition`, which may be async."""
    deadline = time.monotonic() + seconds
    pause = 0.005
    while True:
        value = condition()
        if value := (await value if inspect.isawaitable(value) else value):
            return value
        if time.monotonic() > deadline:
            what = what or inspect.getsource(condition).strip()
            raise AssertionError(f"Waited {seconds} s for {what}")
        await asyncio.sleep(pause := min(pause * 1.5, 0.1))
