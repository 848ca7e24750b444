"""A container's attached streams, as JSON lines. Whatever runs inside may have written them."""

import asyncio
import json
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from gugabobo.errors import Refusal

LONGEST_LINE = 64 << 20
LONGEST_OUTPUT = 4_000_000
_STDERR = 2


class Frame(BaseModel, defer_build=True):
    kind: Literal["stdout", "stderr", "request", "exit"]
    data: str = ""
    code: int = 0
    id: int = 0
    path: str = ""
    headers: dict[str, str] = {}
    connection: int = 0
    port: int = 0


class Tail:
    """The end of an output of any length."""

    def __init__(self) -> None:
        self._pieces: deque[str] = deque()
        self._length = 0

    def add(self, text: str) -> None:
        if text:
            self._pieces.append(text[-LONGEST_OUTPUT:])
            self._length += len(self._pieces[-1])
        while self._length > LONGEST_OUTPUT:
            self._length -= len(self._pieces.popleft())

    def __str__(self) -> str:
        return "".join(self._pieces).replace("\0", "")


class Streams:
    """The SDK's socket blocks, and differs by platform, so each direction has a thread."""

    def __init__(self) -> None:
        self.complaints = Tail()
        """The first process's own errors."""
        self._reading, self._writing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._socket: Any = None
        self._frames = self._read()

    def attach(self, socket: Any) -> None:
        self._socket = socket

    async def send(self, **fields: object) -> None:
        await asyncio.wrap_future(self._writing.submit(self._write, fields))

    async def receive(self) -> Frame | None:
        """None once the container has stopped."""
        return await asyncio.wrap_future(self._reading.submit(lambda: next(self._frames, None)))

    def close(self) -> None:
        if self._socket:
            self._reading.submit(self._release)
        self._writing.shutdown(wait=False, cancel_futures=True)
        self._reading.shutdown(wait=False)

    def _release(self) -> None:
        # The response owns the connection, and closing the socket alone would leave that open.
        getattr(self._socket, "_response", self._socket).close()

    def _write(self, fields: object) -> None:
        with suppress(OSError):  # the reader reports a container that has gone
            getattr(self._socket, "_sock", self._socket).sendall(f"{json.dumps(fields)}\n".encode())

    def _read(self) -> Iterator[Frame]:
        from docker.utils.socket import frames_iter

        partial = bytearray()
        with suppress(OSError):
            for stream, chunk in frames_iter(self._socket, tty=False):  # type: ignore[no-untyped-call]
                if stream == _STDERR:
                    self.complaints.add(chunk.decode(errors="replace"))
                    continue
                *ends, rest = chunk.split(b"\n")
                for end in ends:
                    yield _parsed(partial + end)
                    partial.clear()
                partial += rest
                if len(partial) > LONGEST_LINE:
                    raise Refusal("sandbox.garbled")


def _parsed(line: bytearray) -> Frame:
    try:
        return Frame.model_validate_json(line)
    except ValidationError as error:
        raise Refusal("sandbox.garbled") from error
