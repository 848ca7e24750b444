"""Which files make up a policy, and how many there may be."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from gugabobo.errors import Refusal

FOLDERS = ("agents", "projects", "policies", "routing", "skills")
ROOT_NAMES = ("gugabobo", "grove")
MAX_FILES = 2000
MAX_BYTES = 8_000_000
MAX_YAML_BYTES = 500_000


def belongs(path: str) -> bool:
    file = PurePosixPath(path)
    folder, is_yaml = file.parts[0].lower(), file.suffix.lower() in (".yaml", ".yml")
    if any(part.startswith(".") for part in file.parts):
        return False
    if len(file.parts) == 1:
        return is_yaml and file.stem.lower() in ROOT_NAMES
    return len(file.parts) > 2 if folder == "skills" else is_yaml and folder in FOLDERS


def check_size(sizes: Mapping[str, int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_BYTES:
        raise Refusal("policy.too_large", files=MAX_FILES, megabytes=MAX_BYTES // 1_000_000)


def listing(folder: Path) -> dict[str, tuple[int, int]]:
    """The size and time of each policy file. A link that leaves the folder is refused."""
    if not folder.is_dir():
        raise Refusal("policy.no_folder", path=folder)
    found, inside = {}, folder.resolve()
    for top in folder.iterdir():
        for file in top.rglob("*") if top.name.lower() in FOLDERS else [top]:
            if belongs(path := file.relative_to(folder).as_posix()) and file.is_file():
                if (file.is_symlink() or top.is_symlink()) and inside not in file.resolve().parents:
                    raise Refusal("policy.link", path=path)
                status = file.stat()
                found[path] = (status.st_size, status.st_mtime_ns)
    check_size({path: size for path, (size, _) in found.items()})
    return found
