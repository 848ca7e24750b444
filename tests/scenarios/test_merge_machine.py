"""Whatever happens, in whatever order, only what an owner approved is merged, and only once."""

import asyncio
import re
import tempfile
from contextlib import AsyncExitStack, aclosing
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from gugabobo import app
from gugabobo.chat import intake
from gugabobo.config.environment import SettingsSource
from gugabobo.jobs.worker import Worker
from gugabobo.messaging import Address, Inbound, Quote
from gugabobo.releases.polling import follow_everything
from gugabobo.services import Services
from tests.waiting import until
from tests.world import World

CARD = re.compile(r"Commit: (\w{7}) → (\w+)")
STRANGER = "70707"


class Merging(RuleBasedStateMachine):
    """Two real workers on one database, which run only when a rule lets them."""

    def __init__(self):
        super().__init__()
        self.loop, self.stack = asyncio.Runner(), AsyncExitStack()
        self.numbers = count()
        self.approved, self.green = set(), set()
        self.loop.run(self._open())

    async def _open(self):
        root = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        world = self.world = await self.stack.enter_async_context(World(root))
        world.configure(language="en", owner_telegram_ids=None, telegram_bot_token=None)
        self.repo = world.github.repository("web", files={"README": "hello"})
        self.repo.commit({"dev": "1"}, branch="dev")
        self.pr, self.base = self.repo.open_pr({"a": "1"}), "main"
        self.owner = world.owner("qq")
        world.qq.person(STRANGER)
        self.db = world.db
        self.services = [
            await self.stack.enter_async_context(
                aclosing(Services(SettingsSource(root / ".env", world.env)))
            )
            for _ in range(2)
        ]
        await self._say("/merge acme/web#1")
        await self._work(world.settle)

    def teardown(self):
        try:
            self.work()
            self.merges_only_what_was_approved()
        finally:
            self.loop.run(self.stack.aclose())
            self.loop.close()

    async def _work(self, wait):
        await self.db.write(follow_everything)
        async with AsyncExitStack() as running:
            for each in self.services:
                each.db.dialect.WATCH_SECONDS = 0.01
                room = app.capacity(["control", "chat"], ["qq"])
                worker = Worker(each.db, each.settings, app.handlers(each), room, redact=str)
                await running.enter_async_context(worker)
            await wait()

    async def _say(self, text, card=None, user=None):
        user, number = user or self.owner.id, str(next(self.numbers))
        message = Inbound(
            address=Address(platform="qq", chat_id=user),
            event_id=number,
            message_id=number,
            user_id=user,
            user_name="someone",
            text=text,
            quote=card and Quote(message_id=card.id),
        )
        await intake.accept(self.services[0], message)

    @property
    def cards(self):
        return [message for message in self.owner.messages if CARD.search(message.text)]

    def is_open(self):
        return self.pr.is_open

    def _push(self):
        if self.pr.is_open:
            self.pr.push({"a": f"version {next(self.numbers)}"})

    @precondition(is_open)
    @rule(passes=st.booleans())
    def push(self, passes):
        self._push()
        if passes:
            self.check("success")

    @precondition(is_open)
    @rule()
    def retarget(self):
        self.base = "dev" if self.base == "main" else "main"
        self.pr.retarget(self.base)

    @precondition(is_open)
    @rule(result=st.sampled_from(["success", "success", "failure", "pending"]))
    def check(self, result):
        self.pr.check("test", result)
        (self.green.add if result == "success" else self.green.discard)(self.pr.head_sha)

    @rule(request=st.sampled_from(["PUT .*/merge", "GET .*/check-runs", "GET .*/rules/"]))
    def push_in_the_middle(self, request):
        self.world.github.before(request, self._push)

    @rule()
    def lose_the_answer_to_a_merge(self):
        self.world.github.fail("PUT .*/merge", drop="after")

    @rule(back=st.integers(1, 2), quoted=st.booleans(), then_work=st.booleans())
    def approve(self, back, quoted, then_work):
        card = self.cards[-min(back, len(self.cards)) if quoted else -1]
        self.approved.add(CARD.search(card.text).groups())
        self.loop.run(self._say("同意合并", card if quoted else None))
        if then_work:
            self.work()

    @rule()
    def a_stranger_approves(self):
        self.loop.run(self._say(f"同意合并 acme/web#1@{self.pr.head_sha}", user=STRANGER))

    @rule()
    def withdraw(self):
        self.work()
        before = len(self.owner.messages)
        self.loop.run(self._say("撤回批准"))
        self.work()
        if any("Approval withdrawn" in message for message in self.owner.messages[before:]):
            self.approved.clear()

    @rule()
    def work(self):
        self.loop.run(self._work(self.world.settle))

    @rule(requests=st.integers(1, 8))
    def stop_in_the_middle(self, requests):
        github = self.world.github
        enough = len(github.requests) + requests

        async def a_while():
            idle = asyncio.ensure_future(self.world.settle())
            await until(lambda: idle.done() or len(github.requests) >= enough)
            idle.cancel()

        self.loop.run(self._work(a_while))

    @invariant()
    def merges_only_what_was_approved(self):
        assert len(self.repo.merges) <= 1
        for _number, sha, base in self.repo.merges:
            assert (sha[:7], base) in self.approved and sha in self.green


TestMerging = pytest.mark.slow(Merging.TestCase)
TestMerging.settings = settings(
    max_examples=40,
    stateful_step_count=16,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],  # Each step is slow, so a failure is not shrunk.
    suppress_health_check=list(HealthCheck),
)
