"""Encrypted transfers on the local network, by the Glitter program."""

import asyncio
import ipaddress
import json
import os
import re
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.messaging import OutcomeUnknown
from gugabobo.plumbing import sha256_of

MOST_FILES = 10_000
_WITH_PORT = re.compile(r"\[(.+)\](?::([0-9]{1,5}))?|([0-9.]+):([0-9]{1,5})")


@dataclass(frozen=True)
class Parcel:
    path: Path
    name: str
    files: int
    size: int
    stamp: str
    """Changes when a file in it does."""


def require_program() -> None:
    if find_spec("glitter") is None:
        raise Refusal("drafts.glitter_missing")


def address_of(settings: Settings, peer: str) -> str:
    """Glitter's own names are not used: it matches them loosely, and before it has heard any."""
    pairs = (entry.partition("=") for entry in settings.glitter_peers)
    known = {name.strip().lower(): address.strip() for name, _, address in pairs}
    peer = known.get(peer.strip().lower(), peer.strip())
    host, port = peer, None
    if found := _WITH_PORT.fullmatch(peer):
        host, port = found[1] or found[3], found[2] or found[4]
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        raise Refusal("drafts.bad_peer", known=", ".join(known) or "-") from None
    outside = ip.is_global or ip.is_link_local or ip.is_multicast or ip.is_unspecified
    if outside or not 0 < int(port or 1) < 65536:
        raise Refusal("drafts.bad_peer", known=", ".join(known) or "-")
    return (f"[{ip}]" if ip.version == 6 else str(ip)) + (f":{port}" if port else "")


def inspect(settings: Settings, name: str) -> Parcel:
    root = (settings.glitter_send_root or settings.data_dir / "glitter-send").resolve()
    try:
        root.mkdir(parents=True, exist_ok=True)
        path = (root / name).resolve()
        if Path(name).is_absolute() or root not in path.parents:
            raise Refusal("drafts.outside_root", root=root)
        files = _files(root, path)
        stats = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    except (OSError, ValueError, RuntimeError):
        raise Refusal("drafts.no_such_file", root=root) from None
    stamp = sha256_of(ascii(stats))
    size = sum(size for _, size, _ in stats)
    return Parcel(path, path.relative_to(root).as_posix(), len(files), size, stamp)


def _files(root: Path, path: Path) -> list[Path]:
    files = []
    for found in path.rglob("*") if path.is_dir() else [path]:
        # Glitter follows links to files when it packs a folder.
        if root not in found.resolve().parents:
            raise Refusal("drafts.outside_root", root=root)
        if found.is_file():
            files.append(found)
        elif not found.is_dir():
            raise FileNotFoundError(found)
        if len(files) > MOST_FILES:
            raise Refusal("drafts.too_many_files", most=MOST_FILES)
    return sorted(files)


async def send(settings: Settings, address: str, *, path: str, stamp: str) -> None:
    """Raises a `Refusal` if it did not arrive, and `OutcomeUnknown` if it may have."""
    parcel = await asyncio.to_thread(inspect, settings, path)
    if parcel.stamp != stamp:
        raise Refusal("drafts.changed", name=path)
    home = _home(settings)
    (history := home / ".glitter" / "history.jsonl").write_text("")
    inherited = {name: os.environ[name] for name in ("SYSTEMROOT", "TMPDIR") if name in os.environ}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-X", "utf8", "-m", "glitter", "send", "-q", address, parcel.path),
        env={**inherited, "HOME": str(home), "USERPROFILE": str(home)},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        async with asyncio.timeout(settings.glitter_timeout_seconds):
            output, _ = await process.communicate()
    except TimeoutError:
        raise OutcomeUnknown(f"Glitter: > {settings.glitter_timeout_seconds:g} s") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    # Glitter exits with 0 when a transfer fails. Only its history tells.
    records = [json.loads(line) for line in history.read_text("utf-8").split("\n") if line]
    statuses = [record["status"] for record in records if record["direction"] == "send"]
    if statuses != ["completed"]:
        cause = statuses[-1] if statuses else output.decode(errors="replace").strip()[-300:]
        raise Refusal("drafts.glitter_failed", cause=cause)


def _home(settings: Settings) -> Path:
    """Glitter keeps its identity and its trusted peers here. Unconfigured, it asks questions."""
    home = settings.data_dir.absolute() / "glitter"
    if not (config := home / ".glitter" / "config.json").exists():
        config.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        config.write_text(json.dumps({"language": "en", "device_name": "gugabobo"}))
    return home
