"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

from tests.needs import need


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return Path(need(found, "PostgreSQL's server programs")).parent


class Postgres:
    def __init__(self, port):
        self._programs = _programs()
        self.port = port
        self._folder = tempfile.mkdtemp(prefix="gugabobo-pg-")
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def __enter__(self):
        self._run("initdb", "-D", self._folder, "-U", "bot", "-A", "trust", "-E", "UTF8", "-N")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "-D", self._folder, "-o", options, "-l", f"{self._folder}/log", "start")

    def stop(self):
        self._run("pg_ctl", "-D", self._folder, "-m", "immediate", "stop")

    def new_database(self, encoding=None):
        name = f"test_{uuid.uuid4().hex}"
        how = ("-E", encoding, "-T", "template0", "--locale=C") if encoding else ()
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "bot", *how, name)
        return f"postgresql://bot@127.0.0.1:{self.port}/{name}"
