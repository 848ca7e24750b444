"""Which files make up a policy, and how many there may be."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from gugabobo.config.policy.base import nearest
from gugabobo.errors import Refusal

FOLDERS = ("agents", "projects", "policies", "routing", "skills")
ROOT_NAMES = ("gugabobo", "grove")
MAX_FILES = 2000
MAX_BYTES = 8_000_000
MAX_YAML_BYTES = 500_000
_RULE_FILES = ("policy", "policies", "repos", "permissions", "labels", "routing", "triggers")
_CONFIG = re.compile(r"(.+?)\.(?:ya?ml|toml)(?:\.txt)?")


def belongs(path: str) -> bool:
    file = PurePosixPath(path)
    folder, is_yaml = file.parts[0].lower(), file.suffix.lower() in (".yaml", ".yml")
    if any(part.startswith(".") for part in file.parts):
        return False
    if len(file.parts) == 1:
        return is_yaml and file.stem.lower() in ROOT_NAMES
    return len(file.parts) > 2 if folder == "skills" else is_yaml and folder in FOLDERS


def meant_as(path: str) -> str:
    """Where a file that does not belong was probably meant to be. Its rules must not go unread."""
    file = PurePosixPath(path.lower())
    if belongs(path) or any(part.startswith(".") for part in file.parts):
        return ""
    if not (named := _CONFIG.fullmatch(file.name)):
        return ""
    stem, top = named[1], file.parts[0]
    if len(file.parts) > 1:
        folder = _near(top, FOLDERS[:-1])
        return folder and f"{folder}/{stem}.yaml"
    if name := _near(stem, ROOT_NAMES):
        return f"{name}.yaml"
    if stem in ("agents", "projects"):
        return f"{stem}/NAME.yaml"
    return f"policies/{stem}.yaml" if stem in _RULE_FILES else ""


def _near(word: str, names: Sequence[str]) -> str:
    return nearest(word, names, likeness=0.7)


def is_read(path: str) -> bool:
    return belongs(path) or bool(meant_as(path))


def check_size(sizes: Mapping[str, int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_BYTES:
        raise Refusal("policy.too_large", files=MAX_FILES, megabytes=MAX_BYTES // 1_000_000)


def listing(folder: Path) -> dict[str, tuple[int, int]]:
    """The size and time of each policy file. A link that leaves the folder is refused."""
    if not folder.is_dir():
        raise Refusal("policy.no_folder", path=folder)
    found, inside = {}, folder.resolve()
    for top in folder.iterdir():
        for file in top.rglob("*") if top.is_dir() and _near(top.name, FOLDERS) else [top]:
            path, is_folder = file.relative_to(folder).as_posix(), file.is_dir()
            if not (belongs(f"{path}/any.yaml") if is_folder else is_read(path)):
                continue
            is_linked = file.is_symlink() or top.is_symlink()
            if is_linked and not Path(os.path.realpath(file)).is_relative_to(inside):
                raise Refusal("policy.link", path=path)
            if file.is_file():
                status = file.stat()
                found[path] = (status.st_size, status.st_mtime_ns)
    check_size({path: size for path, (size, _) in found.items()})
    return found
