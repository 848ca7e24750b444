"""Folders that a container has written to, or is about to. Nothing here follows a link."""

import asyncio
import logging
import os
import shutil
import stat
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from gugabobo.errors import Refusal
from gugabobo.plumbing import sha256_of

log = logging.getLogger(__name__)
T = TypeVar("T")
NOBODY = 65534
DEEPEST = 100


def name_for(*parts: str) -> str:
    """Safe as a folder, a ref or a label, whatever the parts hold, and the same on every run."""
    return sha256_of("\0".join(parts))[:24]


async def to_the_end(function: Callable[..., T], *arguments: object) -> T:
    """Runs in a thread, and holds a cancellation back until it is done: clean-up follows it."""
    work = asyncio.ensure_future(asyncio.to_thread(function, *arguments))
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        await asyncio.wait([work])
        raise


def _walk(root: Path, visit: Callable[[os.DirEntry[str]], bool]) -> None:
    """`visit` says whether to enter a folder."""
    waiting = [(root, 0)]
    while waiting:
        folder, depth = waiting.pop()
        if depth > DEEPEST:
            raise Refusal("sandbox.too_deep", most=DEEPEST)
        folder.chmod(0o755)
        with os.scandir(folder) as listing:
            entries = list(listing)
        for entry in entries:
            if visit(entry) and entry.is_dir(follow_symlinks=False):
                waiting.append((Path(entry.path), depth + 1))


def disarm(root: Path) -> None:
    """Removes what git would obey or hang on: nested repositories, pipes and sockets."""

    def visit(entry: os.DirEntry[str]) -> bool:
        path, mode = Path(entry.path), entry.stat(follow_symlinks=False).st_mode
        ordinary = stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode)
        if entry.name.lower() == ".git" or not ordinary:
            remove(path)
            return False
        if stat.S_ISREG(mode) and (mode & 0o7600) != 0o600:
            path.chmod(mode & 0o777 | 0o600)
        return True

    _walk(root, visit)


def preserve(folder: Path, place: Path) -> None:
    """Moves it to where a person will look. Failing to must not cost the run."""
    try:
        disarm(folder)
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.move(folder, place)
    except (OSError, Refusal) as error:
        log.warning("Cannot keep the files in %s: %s", place, error)


def container_owner() -> tuple[int, int]:
    """The bot's own account, so that both sides can use the files; but never root."""
    uid = os.getuid() if hasattr(os, "getuid") else 0
    return (uid, os.getgid()) if uid else (NOBODY, NOBODY)


def hand_over(root: Path) -> None:
    def visit(entry: os.DirEntry[str]) -> bool:
        os.lchown(entry.path, NOBODY, NOBODY)
        return True

    if hasattr(os, "getuid") and os.getuid() == 0:
        os.lchown(root, NOBODY, NOBODY)
        _walk(root, visit)


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    # What is nested too deep to remove must not fail the work that is cleaning up after it.
    with suppress(OSError, Refusal, RecursionError):
        try:
            shutil.rmtree(path)
        except PermissionError:
            _walk(path, lambda _: True)  # entering a folder gives back its permissions
            shutil.rmtree(path)


@asynccontextmanager
async def scratch(parent: Path, prefix: str) -> AsyncIterator[Path]:
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        yield folder
    finally:
        await to_the_end(remove, folder)


@asynccontextmanager
async def locked(folder: Path) -> AsyncIterator[None]:
    """Keeps other tasks and other processes out of a folder. A crash lets go."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(f"{folder}.lock", thread_local=False)
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await asyncio.sleep(0.05)
    try:
        yield
    finally:
        lock.release()
