"""One program in one locked container."""

import asyncio
import uuid
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gugabobo.errors import Refusal
from gugabobo.sandbox.engine import (
    INSTALL_LABEL,
    WORKSPACE_LABEL,
    Engine,
    EngineError,
    remove_container,
)
from gugabobo.sandbox.streams import Frame, Streams, Tail

if TYPE_CHECKING:
    from docker import APIClient

WORKSPACE = "/workspace"
MOST_PROCESSES = 1024
LARGEST_FILE = 2 << 30
MOST_OPEN_REQUESTS = 8
MOST_OPEN_PROXY_REQUESTS = 512
"""Each connection has a read waiting, and perhaps a write. Both are small."""
Send = Callable[..., Awaitable[None]]


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    workspace: Path
    timeout: float
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Written inside, under `/tmp`, before it starts."""
    stdin: str = "/dev/null"
    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Read-only, unless the command is `installing`."""
    installing: bool = False
    """Its `port` is a proxy."""
    network: str = "none"
    port: int = 0
    """A loopback port inside, whose requests go to `serve`."""
    loopback_mirrors: Sequence[tuple[str, int]] = ()
    """Hosts and ports that are served inside too, as Go asks no proxy for them."""
    serve: Callable[[Frame, Send], Awaitable[None]] | None = None


@dataclass
class Output:
    """Filled as the program runs, so it outlasts an error."""

    code: int | None = None
    """None if it never ended by itself."""
    out: Tail = field(default_factory=Tail)
    err: Tail = field(default_factory=Tail)

    @property
    def stdout(self) -> str:
        return str(self.out)


@cache
def _first_process() -> str:
    return (files(__package__) / "inside.py").read_text("utf-8")


@dataclass
class Containers:
    engine: Engine
    workspace: str
    _cleared: bool = False

    async def run(self, command: Command, output: Output | None = None) -> Output:
        """However this ends, cancelled included, the container is gone by then.

        What `command.serve` raises ends the program, and is raised here.
        """
        output, streams = output or Output(), Streams()
        image, name = await self.engine.image_id(), f"gugabobo-{uuid.uuid4().hex[:16]}"
        if not self._cleared:
            # The engine may have been away when the workspace was opened.
            await self.engine.remove_containers(lambda found: found == self.workspace)
            self._cleared = True
        try:
            await self.engine.call(lambda api: self._start(api, name, image, command, streams))
            try:
                async with asyncio.timeout(command.timeout) as deadline:
                    await _converse(streams, command, output)
            except TimeoutError:
                if not deadline.expired():
                    raise
        finally:
            try:
                await self.engine.call(lambda api: remove_container(api, name))
            finally:
                streams.close()
        return output

    def _start(
        self, api: "APIClient", name: str, image: str, command: Command, streams: Streams
    ) -> None:
        from docker.errors import APIError

        config = self._config(image, command)
        try:
            api.create_container_from_config(config, name)  # type: ignore[no-untyped-call]
        except APIError as error:
            if "source path does not exist" in str(error):
                raise Refusal("sandbox.not_shared", folder=command.workspace) from error
            raise
        wanted = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
        streams.attach(api.attach_socket(name, wanted))
        api.start(name)

    def _config(self, image: str, command: Command) -> Any:
        engine, settings = self.engine, self.engine.settings
        memory = settings.runner_memory_mb << 20
        mounts = [
            {
                "Type": "bind",
                "Source": str(source),
                "Target": target,
                "ReadOnly": target != WORKSPACE and not command.installing,
            }
            for target, source in {WORKSPACE: command.workspace, **command.mounts}.items()
        ]
        limits = {
            "NetworkMode": command.network,
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "PidsLimit": MOST_PROCESSES,
            "Memory": memory,
            "MemorySwap": memory,
            "NanoCpus": int(min(settings.runner_cpus, engine.cores) * 1e9),
            # An eighth of the usual weight, so that on a busy machine chat goes first.
            "CpuShares": 128,
            "Ulimits": [
                {"Name": "fsize", "Soft": LARGEST_FILE, "Hard": LARGEST_FILE},
                {"Name": "core", "Soft": 0, "Hard": 0},
            ],
            "Tmpfs": {"/tmp": f"rw,exec,nosuid,nodev,mode=1777,size={memory}"},
            "Mounts": mounts,
            # The streams carry whole prompts, which the engine would otherwise keep.
            "LogConfig": {"Type": "none"},
        }
        return {
            "Image": image,
            "Entrypoint": ["python3", "-I", "-c", _first_process()],
            "User": engine.user,
            "WorkingDir": WORKSPACE,
            "Env": ["HOME=/tmp/home", "USER=runner", "LANG=C.UTF-8"],
            "Labels": {INSTALL_LABEL: engine.install, WORKSPACE_LABEL: self.workspace},
            # Its input closes when this process dies, and that ends the container.
            **dict.fromkeys(("OpenStdin", "StdinOnce", "AttachStdin"), True),
            "HostConfig": limits,
        }


async def _converse(streams: Streams, command: Command, output: Output) -> None:
    await streams.send(
        argv=list(command.argv),
        env=dict(command.env),
        files={path: b64encode(content).decode() for path, content in command.files.items()},
        stdin=command.stdin,
        port=command.port,
        tunnels=command.installing,
        mirrors=list(command.loopback_mirrors),
    )
    room = asyncio.Semaphore(MOST_OPEN_PROXY_REQUESTS if command.installing else MOST_OPEN_REQUESTS)
    serving: set[asyncio.Task[None]] = set()

    async def answer(request: Frame) -> None:
        if command.serve:
            await command.serve(request, lambda **fields: streams.send(id=request.id, **fields))
        room.release()

    try:
        async with asyncio.TaskGroup() as group:
            while (frame := await streams.receive()) and frame.kind != "exit":
                if frame.kind == "request":
                    await room.acquire()
                    serving.add(task := group.create_task(answer(frame)))
                    task.add_done_callback(serving.discard)
                else:
                    (output.out if frame.kind == "stdout" else output.err).add(frame.data)
            for task in serving:
                task.cancel()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    if not frame:
        raise EngineError(f"the container stopped early: {str(streams.complaints)[-1000:]}")
    output.code = frame.code
