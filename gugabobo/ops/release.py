"""Which revision this code is, and whether its deployment has yet to let it work."""

import json
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution

from gugabobo.config.bundled import bundled

REVISION = "REVISION"
"""A file at the top of a deployed release."""
HOLD = "HOLD"
"""Lies beside it until the release has passed its health check."""


@cache
def revision() -> str | None:
    """None for a wheel, which does not know its commit."""
    if (stamp := bundled(REVISION)).exists():
        return stamp.read_text("utf-8").strip()
    if (checkout := bundled(".git")).exists():
        with suppress(OSError, subprocess.SubprocessError):
            ask = ["git", f"--git-dir={checkout}", "rev-parse", "HEAD"]
            return subprocess.check_output(ask, text=True, stderr=subprocess.DEVNULL).strip()
    origin = json.loads(distribution("gugabobo").read_text("direct_url.json") or "{}")
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit


def is_held() -> bool:
    return bundled(HOLD).exists()
