"""The one way out of a set-up's container: connections that the host makes on its behalf."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Collection
from contextlib import suppress

from gugabobo.errors import Refusal
from gugabobo.sandbox.containers import Send
from gugabobo.sandbox.inside import CHUNK
from gugabobo.sandbox.relay import destinations
from gugabobo.sandbox.streams import Frame

PORT = 8788
ENVIRONMENT = dict.fromkeys(
    ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{PORT}"
)
MOST_CONNECTIONS = 200
CONNECT_SECONDS = 10
MOST_REFUSALS_KEPT = 20


class Proxy:
    """For one set-up. It listens nowhere: requests come over the container's own streams.

    The container asks for each chunk, so neither side buffers a download.
    """

    def __init__(self, indexes: Collection[destinations.Place]) -> None:
        self.refused: set[str] = set()
        self._indexes = indexes
        self._open: dict[int, tuple[asyncio.StreamReader, asyncio.StreamWriter]] = {}

    def close(self) -> None:
        for _, writer in self._open.values():
            writer.transport.abort()

    async def serve(self, frame: Frame, send: Send) -> None:
        if len(frame.model_dump_json()) > 2 * CHUNK:
            raise Refusal("sandbox.garbled")
        try:
            await send(data=b64encode(await self._perform(frame)).decode())
        except (OSError, LookupError, ValueError) as error:
            await send(error=str(error) or type(error).__name__)

    async def _perform(self, frame: Frame) -> bytes:
        if frame.path == "open":
            await self._connect(frame.connection, frame.data.lower(), frame.port)
            return b""
        reader, writer = self._open[frame.connection]
        if frame.path == "read":
            return await reader.read(CHUNK)
        if frame.path == "write":
            writer.write(b64decode(frame.data))
            await writer.drain()
        else:
            del self._open[frame.connection]
            writer.transport.abort()
        return b""

    async def _connect(self, number: int, host: str, port: int) -> None:
        if not (addresses := await destinations.admitted(host, port, self._indexes)):
            if len(self.refused) < MOST_REFUSALS_KEPT:
                self.refused.add(f"{host[:255]}:{port}")
            raise PermissionError("neither a public web server nor a configured mirror")
        for address in addresses:
            with suppress(OSError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    reader, writer = await asyncio.open_connection(address, port, limit=CHUNK)
                break
        else:
            raise ConnectionError("the host does not answer")
        if number in self._open or len(self._open) >= MOST_CONNECTIONS:
            writer.transport.abort()
            raise ConnectionError("too many connections")
        self._open[number] = reader, writer
