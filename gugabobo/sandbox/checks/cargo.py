"""Cargo's registries, as a file. No variable can replace crates.io, and the checks, which are
given no mirrors, find a crate only under the registry that it came from."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from gugabobo.sandbox.checks.mirrors import passwords

MIRROR = "mirror"


def configure(home: Path, env: Mapping[str, str]) -> None:
    """The checks can read it, so tokens and URLs with a password are left out."""
    indexes = {
        named[1].lower().replace("_", "-"): url
        for name, url in env.items()
        if (named := re.fullmatch("CARGO_REGISTRIES_([A-Z0-9_]+)_INDEX", name))
        and not passwords(url)
    }
    # Cargo reads both spellings of a name from one variable.
    indexes |= {name.replace("-", "_"): url for name, url in indexes.items()}
    lines = [f"registries.{name}.index = {json.dumps(url)}\n" for name, url in indexes.items()]
    if MIRROR in indexes:
        lines.append(f'source.crates-io.replace-with = "{MIRROR}"\n')
    if lines:
        home.mkdir()
        (home / "config.toml").write_text("".join(lines), "utf-8")
