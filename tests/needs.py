"""What some tests need from the machine. Without it they skip, and in CI they fail."""

import os
from pathlib import Path

import pytest

STRICT = bool(os.environ.get("TEST_REQUIRE_TOOLS"))
DATA_DIR = os.environ.get("TEST_DATA_DIR")


def need(found, what):
    if not found:
        (pytest.fail if STRICT else pytest.skip)(f"needs {what}")
    return found


def outside_data(name):
    """A file of public test data, which is not ours to ship, or None."""
    path = Path(DATA_DIR or "") / name
    return path if DATA_DIR and path.exists() else None


def need_outside_data(name):
    return outside_data(name) or pytest.skip(f"needs {name} in the folder named by TEST_DATA_DIR")
