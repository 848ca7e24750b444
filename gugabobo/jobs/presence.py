"""Tells a dead worker from a slow one without waiting out its leases.

Each worker holds a lock on a file of its own. The operating system drops the lock when the process
ends, however it ends, and a reused process id cannot fake it.
"""

import os
import secrets
import socket
from pathlib import Path

from filelock import FileLock, Timeout

FOLDER = "workers"


def this_process() -> str:
    """How the id of each of its workers starts."""
    return f"{socket.gethostname()}-{os.getpid()}-"


def on_this_machine(data_dir: Path) -> dict[str, bool]:
    """Whether each worker that has left its files here is alive."""
    return {path.stem: _is_held(path) for path in (data_dir / FOLDER).glob("*.worker")}


def _is_held(worker: Path) -> bool:
    try:
        with FileLock(worker.with_suffix(".lock"), timeout=0):
            return False
    except Timeout:
        return True


class Presence:
    def __init__(self, data_dir: Path) -> None:
        self.id = this_process() + secrets.token_hex(3)
        self._folder = folder = data_dir / FOLDER
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(folder / f"{self.id}.lock", thread_local=False)
        self._lock.acquire()
        # Written once the lock is held, so that nobody takes a starting worker for a dead one.
        (folder / f"{self.id}.worker").touch()

    def dead_workers(self) -> list[str]:
        others = (path for path in self._folder.glob("*.worker") if path.stem != self.id)
        return [path.stem for path in others if not _is_held(path)]

    def forget(self, name: str) -> None:
        for suffix in ("worker", "lock"):
            (self._folder / f"{name}.{suffix}").unlink(missing_ok=True)

    def leave(self) -> None:
        """The next worker to look tidies up, and takes back anything that we could not release."""
        self._lock.release()
