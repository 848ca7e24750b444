"""Runs the bot in the background, for the Windows launchers: `start`, `stop` or `restart`."""

import subprocess
import sys
import time
from contextlib import suppress

import httpx
import psutil

from gugabobo.config import Settings
from gugabobo.config.environment import SettingsSource
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog

PATIENCE_SECONDS = 120


def _running(settings: Settings) -> psutil.Process | None:
    """A process id is reused, so the time of its start must fit too."""
    with suppress(OSError, ValueError, psutil.Error):
        number, began = (settings.data_dir / "launcher.pid").read_text().split()
        process = psutil.Process(int(number))
        if abs(process.create_time() - float(began)) < 2 and process.status() != "zombie":
            return process
    return None


def _answers(settings: Settings) -> bool:
    with suppress(httpx.TransportError):
        return bool(httpx.get(f"{settings.local_url}/health", trust_env=False))
    return False


def start(settings: Settings) -> str:
    if _running(settings) or _answers(settings):
        return "cli.already_running"
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (console := settings.data_dir / "console.log").open("wb") as output:
        child = psutil.Popen(
            [sys.executable, "-X", "utf8", "-u", "-m", "gugabobo", "serve"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    (settings.data_dir / "launcher.pid").write_text(f"{child.pid} {child.create_time()}")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not _answers(settings):
        if child.poll() is not None or time.monotonic() > deadline:
            raise Refusal("cli.not_started", output=console.read_text("utf-8", "replace")[-2000:])
        time.sleep(0.2)
    return "cli.dashboard"


def stop(settings: Settings) -> str:
    if process := _running(settings):
        # On Windows, a virtual environment's python.exe only waits for the real one.
        family = [*process.children(recursive=True), process]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.terminate()
        psutil.wait_procs(family, PATIENCE_SECONDS)
    return "cli.stopped" if process else "cli.not_running"


def main(action: str) -> None:
    text = Catalog("en")
    try:
        text = Catalog((settings := SettingsSource().current()).language)
        for step in {"start": [start], "stop": [stop], "restart": [stop, start]}[action]:
            print(text(step(settings), url=f"{settings.local_url}/dashboard"))
    except Refusal as refusal:
        sys.exit(refusal.render(text))


if __name__ == "__main__":
    main(sys.argv[1])
