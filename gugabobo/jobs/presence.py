"""Tells a dead worker from a slow one without waiting out its leases.

Each worker holds a lock on a file of its own. The operating system drops the lock when the process
ends, however it ends, and a reused process id cannot fake it.
"""

import os
import secrets
import socket
from pathlib import Path

from filelock import FileLock, Timeout


class Presence:
    def __init__(self, folder: Path) -> None:
        self.id = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(folder / f"{self.id}.lock", thread_local=False)
        self._lock.acquire()
        # Written once the lock is held, so that nobody takes a starting worker for a dead one.
        (folder / f"{self.id}.worker").touch()

    def dead_workers(self) -> list[str]:
        names = [path.stem for path in self._folder.glob("*.worker")]
        return [name for name in names if name != self.id and not self._is_held(name)]

    def _is_held(self, name: str) -> bool:
        try:
            with FileLock(self._folder / f"{name}.lock", timeout=0):
                return False
        except Timeout:
            return True

    def forget(self, name: str) -> None:
        for suffix in ("worker", "lock"):
            (self._folder / f"{name}.{suffix}").unlink(missing_ok=True)

    def leave(self) -> None:
        """The next worker to look tidies up, and takes back anything that we could not release."""
        self._lock.release()
