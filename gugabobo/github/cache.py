"""Responses kept with their ETags, so that asking again for something unchanged is free."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gugabobo.plumbing import sha256_of

CAPACITY_BYTES = 256 << 20
BLOCK_BYTES = 4096


class Entry(NamedTuple):
    etag: str
    next_url: str | None
    body: bytes


class Cache:
    """Several processes may share the folder. A damaged or unwritable entry is only a miss."""

    def __init__(self, folder: Path, capacity: int = CAPACITY_BYTES) -> None:
        self._folder = folder
        self._capacity = capacity
        self._room: int | None = None

    def _path(self, key: str) -> Path:
        return self._folder / sha256_of(key)

    def get(self, key: str) -> Entry | None:
        try:
            header, _, body = (path := self._path(key)).read_bytes().partition(b"\n")
            etag, next_url, size = json.loads(header)
            os.utime(path)
        except (OSError, ValueError):
            return None
        return Entry(etag, next_url, body) if size == len(body) else None

    def put(self, key: str, entry: Entry) -> None:
        if len(entry.body) > self._capacity // 16:
            return
        header = json.dumps([entry.etag, entry.next_url, len(entry.body)]).encode()
        with suppress(OSError):
            if self._room is None or self._room < len(entry.body) + BLOCK_BYTES:
                self._room = self._make_room()
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(header + b"\n" + entry.body)
            Path(file.name).replace(self._path(key))
            self._room -= len(entry.body) + BLOCK_BYTES

    def forget(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def _make_room(self) -> int:
        """Drops the least recently used entries, until a quarter is free."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                stat = path.stat()
                files.append((stat.st_mtime_ns, stat.st_size + BLOCK_BYTES, path))
        room = self._capacity - sum(size for _, size, _ in files)
        for _, size, path in sorted(files):
            if room >= self._capacity // 4:
                break
            path.unlink(missing_ok=True)
            room += size
        return room
