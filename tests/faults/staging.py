"""Trouble that touches nothing but the process under test."""

import asyncio
import os
import time
from contextlib import suppress
from pathlib import Path

import time_machine

from gugabobo.jobs.tables import JobRow, Status

SHIFT_FILE = "clock-shift"


def movable_clock():
    """A prelude: on SIGUSR1 this process's wall clock moves by the seconds in `SHIFT_FILE`."""
    import signal

    clock = time_machine.travel(time.time()).start()
    signal.signal(signal.SIGUSR1, lambda *_: clock.shift(float(Path(SHIFT_FILE).read_text())))


def hurried():
    """A prelude: no back-off is longer than a second."""
    from gugabobo.jobs import leases

    leases.LONGEST_BACKOFF_SECONDS = 1


def warnings(owner):
    return [message.text for message in owner.messages if message.text.startswith("⚠️")]


def failed_jobs(world):
    rows = world.rows(JobRow, JobRow.status == Status.FAILED, JobRow.on_failure.is_not(None))
    return [(row.kind, row.error) for row in rows]


class EngineProxy:
    """Stands in front of Docker's socket. Stopping it is a restart, as the bot sees one."""

    def __init__(self, path):
        self.path = path
        self._engine = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
        self._writers = []

    async def start(self):
        self._server = await asyncio.start_unix_server(self._join, self.path)

    def stop(self):
        self._server.close()
        for writer in self._writers:
            writer.transport.abort()

    async def _join(self, reader, writer):
        engine_reader, engine_writer = await asyncio.open_unix_connection(self._engine)
        self._writers += [writer, engine_writer]
        await asyncio.gather(_pass_on(reader, engine_writer), _pass_on(engine_reader, writer))


async def _pass_on(reader, writer):
    with suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
    writer.close()
