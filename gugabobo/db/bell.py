"""How processes that share a SQLite file tell each other of new work."""

import secrets
import threading
from pathlib import Path


class Bell:
    """A file that holds the last ringer's token. A process does not hear its own rings."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._token = b""
        self._heard = 0

    def listen(self) -> int:
        """A number that changes after another process has rung."""
        with self._lock:
            self._look(ring=False)
            return self._heard

    def ring(self) -> None:
        """Call it under the database's write lock, so that no ring covers another unseen."""
        with self._lock:
            self._look(ring=True)

    def _look(self, *, ring: bool) -> None:
        if not self._path.exists():
            self._path.touch()
        with self._path.open("r+b", buffering=0) as file:
            if (token := file.read(8)) != self._token:
                self._token, self._heard = token, self._heard + 1
            if ring:
                self._token = secrets.token_bytes(8)
                file.seek(0)
                file.write(self._token)
