"""Real gugabobo processes for tests.

Importing the model and Telegram libraries takes seconds, so most processes are forked from one that
has already done so. `installed=True` runs the installed command from cold instead.
"""

import asyncio
import json
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.waiting import until

EXECUTABLE = Path(sys.executable).with_name("gugabobo")
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.world.preload"])


def _run_forked(arguments, folder, environment, files, prelude):
    os.chdir(folder)
    set_by_imports = {name: value for name, value in os.environ.items() if "LITELLM" in name}
    os.environ.clear()
    os.environ.update(set_by_imports | environment)
    for number, (name, path) in enumerate(zip(("stdin", "stdout", "stderr"), files, strict=True)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
        setattr(sys, name, os.fdopen(number, "w" if number else "r", 1, "utf-8", closefd=False))
    sys.argv = ["gugabobo", *arguments]
    if prelude:
        prelude()
    from gugabobo.cli import main

    main()


class Process:
    def __init__(self, arguments, folder, environment, log, *, installed, stdin="", prelude=None):
        """`prelude` is a function of an importable module, run first in the new process."""
        self.arguments = arguments
        files = self._in, self._out, self._err = [
            log.with_suffix(s) for s in (".in", ".out", ".err")
        ]
        for path, text in zip(files, (stdin, "", ""), strict=True):
            path.write_text(text)
        if installed:
            with self._in.open() as given, self._out.open("a") as out, self._err.open("a") as err:
                streams = {"stdin": given, "stdout": out, "stderr": err}
                child = subprocess.Popen(
                    [EXECUTABLE, *arguments], cwd=folder, env=environment, **streams
                )
            self._poll = child.poll
        else:
            child = _forks.Process(
                target=_run_forked, args=(arguments, folder, environment, files, prelude)
            )
            child.start()
            self._poll = lambda: child.exitcode
        self.pid = child.pid

    @property
    def code(self):
        return self._poll()

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)

    def signal(self, number):
        if self.code is None:
            os.kill(self.pid, number)

    async def ended(self, seconds=240):
        await until(lambda: self.code is not None, f"{self.arguments} to end", seconds)
        return self

    async def kill(self):
        self.signal(signal.SIGKILL)
        await self.ended()

    async def stop(self):
        self.signal(signal.SIGTERM)
        await self.ended()


async def spawn(*args, **kwargs):
    """The first fork waits for the imports, during which the fakes must go on answering."""
    return await asyncio.to_thread(Process, *args, **kwargs)
