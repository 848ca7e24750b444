"""Git repositories with a `main` and a `change` branch, for the benchmarks to review."""

import os
import subprocess
from pathlib import Path

_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_AUTHOR = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")


def git(folder: Path, *arguments: str) -> str:
    command = ["git", *_AUTHOR, *arguments]
    output = subprocess.check_output(command, cwd=folder, env=os.environ | _ISOLATED)
    return output.decode(errors="replace")


def commit(folder: Path, message: str) -> None:
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message)


def make(folder: Path, before: dict[str, bytes], after: dict[str, bytes], title: str) -> Path:
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    _write(folder, before)
    commit(folder, "Start")
    git(folder, "switch", "--quiet", "--create", "change")
    for path in before.keys() - after.keys():
        (folder / path).unlink()
    _write(folder, after)
    commit(folder, title)
    return folder


def _write(folder: Path, files: dict[str, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
