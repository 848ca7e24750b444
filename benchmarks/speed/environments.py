"""One interpreter, an environment on it for each bot, and a network with nothing but loopback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PEERS = {"astrbot": "astrbot==4.29.3", "nanobot": "nanobot-ai==0.5.0"}


def interpreter(scratch: Path) -> Path:
    """AstrBot needs Python 3.12."""
    if not (python := scratch / "python" / "bin" / "python").exists():
        if sys.version_info >= (3, 12):
            return Path(sys.executable)
        # A version manager's shim is on the path even where that version is not chosen.
        found = shutil.which("python3.12")
        if found and not subprocess.run([found, "-V"], capture_output=True).returncode:
            return Path(found)
        if not shutil.which("micromamba"):
            sys.exit("The benchmark needs Python 3.12, or micromamba to fetch it.")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", scratch / "python"]
        subprocess.run([*create, "--channel", "conda-forge", "python=3.12"], check=True)
    return python


def _uv(*arguments) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def prepare(scratch: Path) -> None:
    """Each is compiled, so that no start pays for it."""
    python = interpreter(scratch)
    locked = ["--require-hashes", "--requirement", ROOT / "requirements.lock"]
    editable = ["--no-deps", "--no-build-isolation", "--editable", ROOT]
    steps = {name: [[package]] for name, package in PEERS.items()}
    for name, installs in (steps | {"gugabobo": [locked, editable]}).items():
        if not (home := scratch / name).exists():
            _uv("venv", "--python", python, home)
        for what in installs:
            _uv("pip", "install", "--compile-bytecode", "--python", home, *what)
    sources = [ROOT / "gugabobo", ROOT / "adapters"]
    subprocess.run([python, "-m", "compileall", "-q", *sources], check=True)


def run_offline(scratch: Path, arguments: list[str]) -> int:
    """The peers call out as they start."""
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    with_loopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"', "sh"]
    python = scratch / "gugabobo" / "bin" / "python"
    return subprocess.run([*unshare, *with_loopback, python, *arguments], cwd=ROOT).returncode
