"""Small jobs on text, bytes and JSON that several packages need and none owns."""

import os
import tempfile
from collections.abc import AsyncIterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any


def encodable(text: str) -> str:
    """JSON can carry half of an emoji, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def sha256_of(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[{len(text) - most} characters left out]"


def pick(data: Any, *path: str) -> Any:
    """A value deep in someone else's JSON, or None if the shape is not the expected one."""
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


async def read_at_most(chunks: AsyncIterable[bytes], most: int) -> bytes | None:
    """None as soon as there is more. It counts, as a stated length may be absent or false."""
    content = bytearray()
    async for chunk in chunks:
        content += chunk
        if len(content) > most:
            return None
    return bytes(content)


def from_home(path: str) -> str:
    """With a leading `~` expanded, unless a folder has that very name."""
    # `Path` raises for an unknown user, or a name that is too long.
    return path if os.path.lexists(path) else os.path.expanduser(path)  # noqa: PTH111


def replace_file(path: Path, text: str, *, mode: int = 0o666) -> None:
    """In one step, with the owner and permissions that it had. `mode` is for a new file."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(
        dir=path.parent, prefix=f".{path.name.lstrip('.')}-"
    ) as folder:
        (draft := Path(folder, "draft")).touch(mode)
        with draft.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod((status := path.stat()).st_mode)
            with suppress(AttributeError, PermissionError):  # Windows has no chown
                os.chown(draft, status.st_uid, status.st_gid)
        draft.replace(path)


def short_hash(text: str) -> str:
    return sha256_of(text)[:16]


def one_line(words: str, longest: int = 400) -> str:
    """Outside text cannot start a line of its own, so it cannot pass for one of ours."""
    line = "".join(char for char in " ".join(words.split()) if char.isprintable())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"
