"""The product as real processes, among fakes of every remote service."""

import os
import subprocess
from contextlib import AsyncExitStack
from functools import cached_property

import httpx
from sqlalchemy import select

from gugabobo.config.environment import parse
from gugabobo.db.base import host_time
from gugabobo.db.engine import Database, database_url
from gugabobo.db.schema import migrate
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.sandbox import Sandbox
from gugabobo.sandbox.engine import INSTALL_LABEL
from tests.fakes.github import FakeGitHub
from tests.fakes.models import FakeModels
from tests.fakes.napcat import FakeNapCat
from tests.fakes.telegram import FakeTelegram
from tests.ports import free_port
from tests.waiting import until
from tests.world import leaks
from tests.world.processes import spawn

ADMIN_TOKEN = "admin-test-token-91c2"
OWNER_IDS = {"telegram": "1001", "qq": "20001"}
NOWHERE = "http://127.0.0.1:9"


class World:
    """Use as `async with`. Nothing of the product runs until `start` or `cli`."""

    def __init__(self, root):
        self.root = root
        self.home = root / "bot"
        self.home.mkdir(parents=True)
        self.models = FakeModels()
        self.telegram = FakeTelegram()
        self.qq = FakeNapCat()
        self.github = FakeGitHub(root / "github")
        self.fakes = [self.models, self.telegram, self.qq, self.github]
        self.processes = []
        self.bot = None
        self.secrets = set()
        """What any process was given. A story fails if one turns up anywhere."""
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.env = {
            name: os.environ[name] for name in ("PATH", "DOCKER_HOST") if name in os.environ
        }
        self.env |= {"HOME": str(self.home), "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"}
        # An outside address that a test forgot to replace leads nowhere.
        self.env |= {"HTTPS_PROXY": NOWHERE, "NO_PROXY": "127.0.0.1,localhost"}
        for fake in self.fakes:
            self.env |= (await self._stack.enter_async_context(fake)).env()
        self.configure(
            api_port=port,
            admin_token=ADMIN_TOKEN,
            data_dir=self.home / "data",
            owner_telegram_ids=OWNER_IDS["telegram"],
            owner_qq_ids=OWNER_IDS["qq"],
            digest_enabled=False,  # It would interrupt any story that ran at its hour.
        )
        self.secrets |= leaks.secrets_in(self.env)  # A test may move them to a file or a prompt.
        return self

    async def __aexit__(self, failure, *_):
        for process in self.processes:
            await process.kill()
        await self._stack.aclose()
        if not failure:
            assert not [violation for fake in self.fakes for violation in fake.violations]
            assert not (leaked := leaks.found(self, self.secrets)), "\n".join(leaked)

    async def add(self, fake):
        """Starts one more fake, and takes its settings."""
        self.fakes.append(await self._stack.enter_async_context(fake))
        self.env |= fake.env()
        return fake

    def configure(self, **settings):
        """For processes started from now on. None takes a setting away."""
        for name, value in settings.items():
            self.env.pop(f"GUGABOBO_{name.upper()}", None)
            if value is not None:
                self.env[f"GUGABOBO_{name.upper()}"] = str(value)

    @property
    def settings(self):
        return parse(self.env)

    def platform(self, name):
        return {"telegram": self.telegram, "qq": self.qq}[name]

    def owner(self, platform="telegram"):
        return self.platform(platform).person(OWNER_IDS[platform], "owner")

    async def spawn(self, *arguments, installed=False, **how):
        self.secrets |= leaks.secrets_in(self.env)
        log = self.root / f"process-{len(self.processes)}"
        arguments = [str(argument) for argument in arguments]
        process = await spawn(arguments, self.home, dict(self.env), log, installed=installed, **how)
        self.processes.append(process)
        return process

    async def start(self, command="serve", *arguments, installed=False, prelude=None, **settings):
        """Starts a process that listens, and connects the platforms to it."""
        self.configure(**settings)
        self.bot = await self.spawn(command, *arguments, installed=installed, prelude=prelude)
        await until(self._is_listening, "the bot to listen")
        self.telegram.secret = self.env.get("GUGABOBO_TELEGRAM_WEBHOOK_SECRET")
        for platform in (self.telegram, self.qq):
            await platform.connect(self.url)
        return self.bot

    async def _is_listening(self):
        assert self.bot.code is None, self.bot.output
        return await self.answer_to("/health")

    async def answer_to(self, path):
        """None while nothing listens."""
        try:
            return await self.http.get(path)
        except httpx.TransportError:
            return None

    async def cli(self, *arguments, ok=True, **how):
        process = await (await self.spawn(*arguments, **how)).ended()
        assert (process.code == 0) == ok, process.output
        assert "gugabobo/cli/" not in process.stderr or ok, process.stderr
        return process

    @cached_property
    def http(self):
        """A client that holds the admin token."""
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        client = httpx.AsyncClient(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False
        )
        self._stack.push_async_callback(client.aclose)
        return client

    @cached_property
    def db(self):
        db = Database(database_url(self.settings))
        self._stack.callback(db.close)
        migrate(db)
        return db

    def rows(self, table, *conditions):
        with self.db.transaction(write=False) as tx:
            order = table.__table__.primary_key
            return list(tx.scalars(select(table).where(*conditions).order_by(*order)))

    async def settle(self):
        """Waits until no job is running or due, so that a test can say what did not happen."""

        def busy(tx):
            live = JobRow.status.in_((Status.QUEUED, Status.RUNNING))
            jobs = tx.execute(select(JobRow.status, JobRow.run_at).where(live)).all()
            # Later than `tx.now`, since the rows may include one that was committed after it.
            now = host_time()
            return any(status == Status.RUNNING or run_at <= now for status, run_at in jobs)

        async def idle():
            return not await self.db.read(busy)

        await until(idle, "the jobs to finish")

    def containers(self):
        """The ids of this install's containers, running or not."""
        label = f"label={INSTALL_LABEL}={Sandbox(self.settings).engine.install}"
        return subprocess.check_output(["docker", "ps", "-aq", "--filter", label]).split()

    def logs(self):
        return "\n".join(f"$ gugabobo {p.arguments}\n{p.output[-6000:]}" for p in self.processes)
