"""The three bots as real processes. Settings are their defaults, but for quotas and rate limits."""

import asyncio
import itertools
import json
import os
import subprocess
import time
from contextlib import AsyncExitStack, suppress
from importlib.metadata import distribution

import aiohttp
import psutil

from benchmarks.speed import fakes, talk
from tests.ports import free_port

MODEL = "gpt-4o-mini"
PATIENCE_SECONDS = 120
people = itertools.count(100_000)
"""Ids that no bot has met."""


class Bot:
    """Use as `async with`, which gives it a home and fakes of its own."""

    name: str
    serve: str

    def __init__(self, scratch, home, platform=fakes.OneBot):
        self.executable = scratch / self.name.lower() / "bin" / self.name.lower()
        self.home, self.port = home, free_port()
        self.model, self.platform = fakes.Model(), platform()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
        self.process = self._dialling = None
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        self.home.mkdir()
        for fake in (self.model, self.platform):
            await self._stack.enter_async_context(fake)
        self._stack.push_async_callback(self.stop)
        self.configure()
        return self

    async def __aexit__(self, failure, *_):
        await self._stack.aclose()
        if failure and (log := self.home / "output.txt").exists():
            print(f"{self.name} said:\n{log.read_text()[-3000:]}")

    def write(self, name, data):
        (path := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(data))

    async def dial(self):
        """For a bot that waits for NapCat to connect."""

    async def hand_over(self, user):
        await self.platform.say(user, talk.sentence())

    async def start(self):
        """Seconds until it accepts a message, and until it has answered that message."""
        self.platform.connected.clear()
        began, user = time.monotonic(), next(people)
        with (self.home / "output.txt").open("a") as log:
            how = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "env": self.env}
            self.process = psutil.Popen([self.executable, self.serve], cwd=self.home, **how)
        self._dialling = asyncio.create_task(self.dial())
        async with asyncio.timeout(PATIENCE_SECONDS):
            await self.platform.connected.wait()
            await self.hand_over(user)
            accepted = time.monotonic() - began
            assert fakes.MARK in (answer := await self.platform.inboxes[user].get()), answer
        return accepted, time.monotonic() - began

    async def stop(self):
        if self.process and self.process.poll() is None:
            self._dialling.cancel()
            self.process.terminate()
            with suppress(psutil.TimeoutExpired):
                return await asyncio.to_thread(self.process.wait, 10)
            self.process.kill()
        return None

    async def command(self, *arguments, **env):
        """Seconds taken, and what it wrote to standard error."""
        began = time.monotonic()
        how = {"cwd": self.home, "env": self.env | env, "capture_output": True, "text": True}
        done = await asyncio.to_thread(subprocess.run, [self.executable, *arguments], **how)
        assert done.returncode == 0, (arguments, done.stdout, done.stderr[-2000:])
        return time.monotonic() - began, done.stderr

    async def ask(self, user, text=None):
        """Seconds until the answer, or None if that is not the model's answer to small talk."""
        began = time.monotonic()
        await self.platform.say(user, text or talk.sentence())
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                if fakes.MARK in await self.platform.inboxes[user].get() or text:
                    return time.monotonic() - began
        return None

    def _family(self):
        return [self.process, *self.process.children(recursive=True)]

    def cpu(self):
        return sum(sum(process.cpu_times()[:4]) for process in self._family())

    def mebibytes(self):
        return sum(process.memory_info().rss for process in self._family()) / 2**20


class Gugabobo(Bot):
    name, serve = "gugabobo", "serve"
    OWNER = 20_001

    def set(self, **settings):
        self.env |= {f"GUGABOBO_{name.upper()}": str(value) for name, value in settings.items()}

    def configure(self):
        self.set(api_port=self.port, owner_qq_ids=self.OWNER, owner_telegram_ids=self.OWNER)
        self.set(chat_rate_per_minute=0, chat_group_rate_per_minute=0, chat_daily_quota=0)
        self.set(daily_budget_usd=1000)
        self.set(llm_provider=f"openai/{MODEL}", llm_base_url=f"{self.model.url}/v1")
        if isinstance(self.platform, fakes.OneBot):
            self.set(napcat_access_token=fakes.TOKEN)
        else:
            self.set(telegram_bot_token=fakes.TOKEN, telegram_api_url=self.platform.url)
        (self.home / ".env").touch()

    async def dial(self):
        if isinstance(self.platform, fakes.OneBot):
            await self.platform.dial(f"ws://127.0.0.1:{self.port}/onebot/v11/ws")

    async def hand_over(self, user):
        """Over HTTP, whose answer says that the event is on disk."""
        if not isinstance(self.platform, fakes.OneBot):
            return await super().hand_over(user)
        url = f"http://127.0.0.1:{self.port}/onebot/v11/events"
        event = self.platform.event(user, talk.sentence())
        headers = {"Authorization": f"Bearer {fakes.TOKEN}"}
        async with aiohttp.request("POST", url, json=event, headers=headers) as response:
            assert response.status == 204
        return None

    async def remember(self, conversation, messages):
        (path := self.home / "import.jsonl").write_text(talk.archive(conversation, messages))
        return (await self.command("messages", "import", path))[0]


class AstrBot(Bot):
    name, serve = "AstrBot", "run"

    def configure(self):
        (self.home / ".astrbot").touch()
        for folder in ("config", "plugins", "temp"):
            (self.home / "data" / folder).mkdir(parents=True)
        listener = {"ws_reverse_host": "127.0.0.1", "ws_reverse_port": self.port}
        listener["ws_reverse_token"] = fakes.TOKEN
        source = {"type": "openai_chat_completion", "provider_type": "chat_completion"}
        source |= {"key": ["none"], "api_base": f"{self.model.url}/v1"}
        settings = {
            "disable_metrics": True,
            "dashboard": {"host": "127.0.0.1", "port": free_port()},
            "platform_settings": {"rate_limit": {"count": 0}},
            "platform": [{"id": "qq", "type": "aiocqhttp", "enable": True, **listener}],
            "provider_sources": [{"id": "fake", "enable": True, **source}],
            "provider": [{"id": "m", "enable": True, "provider_source_id": "fake", "model": MODEL}],
            "agent_runner": {"config": {"model": {"provider_id": "m"}}},
        }
        self.write("data/cmd_config.json", settings)

    async def dial(self):
        await self.platform.dial(f"ws://127.0.0.1:{self.port}/ws")


class Nanobot(Bot):
    name, serve = "nanobot", "gateway"

    def configure(self):
        # It would download the tokenizer that LiteLLM ships.
        tokenizers = distribution("litellm").locate_file("litellm/litellm_core_utils/tokenizers")
        self.env["TIKTOKEN_CACHE_DIR"] = str(tokenizers)
        napcat = {"enabled": True, "wsUrl": self.platform.url.replace("http", "ws")}
        settings = {
            "agents": {"defaults": {"model": MODEL, "provider": "custom"}},
            "providers": {"custom": {"apiKey": "none", "apiBase": f"{self.model.url}/v1"}},
            "channels": {"napcat": {**napcat, "allowFrom": ["*"]}},
            "gateway": {"port": self.port},
        }
        self.write(".nanobot/config.json", settings)
