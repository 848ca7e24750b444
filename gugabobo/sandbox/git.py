"""The host's git, deaf to the machine's configuration and to anything in a work tree."""

import asyncio
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gugabobo.errors import Outage, Refusal

DEADLINE_SECONDS = 1800
_INHERITED = re.compile("PATH|SYSTEMROOT|TMPDIR|(HTTPS?|ALL|NO)_PROXY|(GIT_)?SSL_C.*", re.I)
_AUTHORITIES = {"SSL_CERT_FILE": "GIT_SSL_CAINFO", "SSL_CERT_DIR": "GIT_SSL_CAPATH"}
"""Most builds of git heed only their own names for these."""
_AWAY = re.compile("(unable to access|RPC failed)(?!.*(error:|HTTP) (3|40[^8]|41))|early EOF")
_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "100",
    "http.lowSpeedTime": "120",
    "user.name": "gugabobo",
    "user.email": "gugabobo@localhost",
}
# These outrank every `.gitattributes`: bytes stay as they are, and no file can hide its diff.
_ATTRIBUTES = "* -text -filter -ident !eol !working-tree-encoding !merge diff=plain\n"
_ATTRIBUTES += "* conflict-marker-size=7\n"
_LITTER = ("__pycache__/", "node_modules/", ".pytest_cache/", ".ruff_cache/", ".mypy_cache/")


class GitError(Exception):
    """Git failed, as it does when the network or the remote is down."""


class RemoteAway(GitError, Outage):
    service = "github"


@dataclass(frozen=True)
class Git:
    directory: Path
    work_tree: Path | None = None
    index: Path | None = None

    async def create(self, borrowing: "Git | None" = None) -> None:
        await self.run("init", "--quiet", "--bare", "--template=")
        (info := self.directory / "info").mkdir(exist_ok=True)
        (info / "attributes").write_bytes(_ATTRIBUTES.encode())
        (info / "exclude").write_bytes("\n".join(_LITTER).encode())
        if borrowing:
            objects = os.fsencode(borrowing.directory / "objects")
            (self.directory / "objects/info/alternates").write_bytes(objects)

    async def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: tuple[int, ...] = (0,),
    ) -> bytes:
        try:
            process = await asyncio.create_subprocess_exec(
                "git",
                *(f for name, value in _CONFIG.items() for f in ("-c", f"{name}={value}")),
                *arguments,
                cwd=self.work_tree or self.directory.parent,
                env=self._environment() | dict(env or {}),
                stdin=asyncio.subprocess.PIPE if stdin else asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
            )
        except FileNotFoundError as error:
            if error.filename in ("git", None):
                raise Refusal("sandbox.no_git") from error
            raise
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                output, errors = await process.communicate(stdin or None)
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    process.terminate()
                await process.wait()
        if process.returncode not in ok:
            said = errors.decode(errors="replace").strip()[-2000:]
            raise (RemoteAway if _AWAY.search(said) else GitError)(f"git {arguments[0]}: {said}")
        return output

    async def line(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        return (await self.run(*arguments, ok=ok)).decode(errors="replace").strip()

    async def paths(self, command: str, *arguments: str) -> list[str]:
        listed = await self.run(command, "-z", *arguments)
        return [os.fsdecode(path) for path in listed.split(b"\0")[:-1]]

    def _environment(self) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        places = {"GIT_WORK_TREE": self.work_tree, "GIT_INDEX_FILE": self.index}
        return {
            **{ours: env[usual] for usual, ours in _AUTHORITIES.items() if env.get(usual)},
            **env,
            **{name: str(place) for name, place in places.items() if place},
            "GIT_DIR": str(self.directory),
            # With a home of its own, curl cannot find the account's `.netrc`.
            "HOME": str(self.directory),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "https:http:file",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "LC_ALL": "C",
        }
