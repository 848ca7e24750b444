"""The container engine, through the Docker SDK. Every call to it blocks, so each is in a thread."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gugabobo.config import Settings
from gugabobo.errors import Outage, Refusal
from gugabobo.sandbox.files import container_owner, to_the_end

if TYPE_CHECKING:
    from docker import APIClient

T = TypeVar("T")
INSTALL_LABEL, WORKSPACE_LABEL = "gugabobo.install", "gugabobo.workspace"


class EngineError(Exception):
    """The engine failed in the middle of something, which may pass."""


class EngineAway(EngineError, Outage):
    service = "engine"


class Engine:
    def __init__(self, settings: Settings, install: str) -> None:
        self.settings = settings
        self.install = install
        self.user = "{}:{}".format(*container_owner())
        self.cores = 1
        self._api: APIClient | None = None
        self._connecting = threading.Lock()

    async def call(self, function: "Callable[[APIClient], T]") -> T:
        return await to_the_end(self._call, function)

    async def image_id(self) -> str:
        name = self.settings.runner_container_image

        def inspect(api: "APIClient") -> str:
            from docker.errors import NotFound

            try:
                return str(api.inspect_image(name)["Id"])  # type: ignore[no-untyped-call]
            except NotFound as error:
                raise Refusal("sandbox.no_image", image=name) from error

        return await self.call(inspect)

    async def remove_containers(self, chosen: Callable[[str], bool]) -> None:
        """`chosen` is asked with the workspace's name."""

        def remove_all(api: "APIClient") -> None:
            ours: dict[str, Any] = {"label": f"{INSTALL_LABEL}={self.install}"}
            for found in api.containers(all=True, filters=ours):
                if chosen(found["Labels"][WORKSPACE_LABEL]):
                    remove_container(api, found["Id"])

        await self.call(remove_all)

    def close(self) -> None:
        if self._api:
            self._api.close()

    def _call(self, function: "Callable[[APIClient], T]") -> T:
        from docker.errors import DockerException
        from requests import ConnectionError, RequestException

        try:
            return function(self._connected())
        except ConnectionError as error:
            raise EngineAway(str(error)) from error
        except (DockerException, RequestException) as error:
            raise EngineError(str(error)) from error

    def _connected(self) -> "APIClient":
        import docker

        runtime = self.settings.runner_container_runtime
        with self._connecting:
            if not self._api:
                try:
                    api = docker.from_env(environment=_environment(runtime), timeout=120).api
                    about = api.info()
                except (docker.errors.DockerException, OSError) as error:
                    raise Refusal("sandbox.no_engine", runtime=runtime, detail=error) from error
                if "name=rootless" in (about.get("SecurityOptions") or ()):
                    self.user = "0:0"  # which, outside, is the unprivileged account of the bot
                self.cores, self._api = about["NCPU"], api
            return self._api


def remove_container(api: "APIClient", container: str) -> None:
    """Returns only when it is gone, even if another process is the one removing it."""
    from docker.errors import APIError, NotFound

    with suppress(NotFound):
        try:
            api.remove_container(container, force=True, v=True)
        except APIError as error:
            if error.status_code != 409:
                raise
            api.wait(container, timeout=120)


def _environment(runtime: str) -> dict[str, str]:
    """`DOCKER_HOST` wins; then the engine's socket for this account; then for the machine."""
    run = Path(os.environ.get("XDG_RUNTIME_DIR", "/run"))
    sockets = {
        "docker": [run / "docker.sock", Path.home() / ".docker/run/docker.sock"],
        "podman": [run / "podman/podman.sock", Path("/run/podman/podman.sock")],
    }[runtime]
    found = [path for path in sockets if os.access(path, os.W_OK)]
    found = found or (sockets if runtime == "podman" else [])
    return ({"DOCKER_HOST": f"unix://{found[0]}"} if found else {}) | dict(os.environ)
