"""The moments at which a write to a service could be made twice, or not at all."""

import os
import signal
import threading
from contextlib import contextmanager
from functools import partial

import pytest

from benchmarks.soak.chaos import GARBAGE
from gugabobo.db import Database
from gugabobo.errors import NotFound
from gugabobo.github.limits import Pacer
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.messaging.tables import Delivery, DeliveryStatus
from gugabobo.sandbox import GitError, Remote
from gugabobo.sandbox.remotes import Origin
from gugabobo.tasks.review import prompts
from gugabobo_onebot.channel import OneBot
from tests.faults import staging
from tests.ports import free_port
from tests.waiting import until

pytestmark = pytest.mark.slow
SHORT_LEASE = {"execution_lease_seconds": 5, "execution_heartbeat_seconds": 1}


@pytest.fixture
def pull(world):
    world.models.on(prompts.READ, {"summary": "Fine.", "findings": []})
    return world.github.repository("web").open_pr()


def reviewed(world):
    return world.rows(JobRow, JobRow.kind == "review.pull", JobRow.status == Status.DONE)


async def test_a_review_that_lands_after_its_sender_was_killed_is_the_only_one(world, pull):
    world.github.fail("POST .*/reviews", stall=8)
    await world.start()
    await until(lambda: world.github.count("POST .*/reviews"))
    await world.bot.kill()
    await world.start()
    await until(lambda: reviewed(world))
    assert len(pull.reviews) == world.github.count("POST .*/reviews") == 1


def freeze_before(owner, method):
    """Once, and between transactions: inside one, it would hold up its successor too."""
    writing, transaction, proceed = threading.Lock(), Database.transaction, getattr(owner, method)

    @contextmanager
    def watched(db, **how):
        with writing, transaction(db, **how) as tx:
            yield tx

    async def frozen(*arguments):
        setattr(owner, method, proceed)
        with writing:
            print("frozen", flush=True)
            os.kill(os.getpid(), signal.SIGSTOP)
        return await proceed(*arguments)

    Database.transaction = watched
    setattr(owner, method, frozen)


async def test_a_frozen_worker_that_wakes_does_not_post_what_its_successor_has(world, pull):
    frozen = await world.start(prelude=partial(freeze_before, Pacer, "turn"), **SHORT_LEASE)
    await until(lambda: "frozen" in frozen.output)
    await world.spawn("worker")
    await until(lambda: reviewed(world))
    frozen.signal(signal.SIGCONT)
    assert "awake" in await world.qq.person(20002).asks("awake?")
    await frozen.stop()
    assert len(pull.reviews) == world.github.count("POST .*/reviews") == 1


async def test_a_frozen_worker_that_wakes_does_not_send_what_its_successor_has(world):
    person = world.qq.person(20002)
    await world.start(prelude=partial(freeze_before, OneBot, "split"), **SHORT_LEASE)
    await person.says("once")
    await until(lambda: "frozen" in world.bot.output)
    world.configure(api_port=free_port())
    await world.spawn("api")
    await until(lambda: world.rows(Delivery, Delivery.status == DeliveryStatus.SENT))
    world.bot.signal(signal.SIGCONT)
    await person.says("awake?")
    await person.message_with("awake?")
    await world.bot.stop()
    assert sum("once" in message for message in person.messages) == 1


async def test_an_answer_outlasts_a_stopped_napcat_and_is_repeated_once_at_most(world):
    await world.start(napcat_check_seconds=0.05, prelude=staging.hurried)
    person = world.qq.person(20002)
    world.qq.fail("/send_", status=503, times=30)
    assert "one" in await person.asks("one")

    world.qq.timeouts += [True] * 2
    await person.says("two")
    await until(lambda: len(person.unread) == 2)
    await person.says("three")
    await person.message_with("three")
    assert sum("two" in message for message in person.messages) == 2


@pytest.mark.parametrize("name", ["telegram", "qq"])
async def test_a_line_that_swallows_requests_gets_no_more_sends_until_it_mends(world, name):
    await world.start(napcat_check_seconds=0.05, prelude=staging.hurried)
    person = (platform := world.platform(name)).person(20002)
    await person.asks("first")
    fault = platform.fail("/(send_p|sendMessage$|getMe|get_status)", status=502, times=1000)
    await person.says("second")
    await until(lambda: fault.times < 996)
    assert platform.count("/(send_p|sendMessage$)") == 2
    fault.times = 0
    assert "second" in await person.next_message()


@pytest.mark.parametrize("times", [1, 2])
async def test_a_proxys_page_is_not_taken_for_a_missing_branch(world, times):
    repo = world.github.repository("web")

    async def token():
        return world.github.token

    origin = Origin(Remote(repo.clone_url, token), world.root / "caches")
    world.github.fail(r"\.git/", **GARBAGE, times=times)
    with pytest.raises(GitError):
        await origin.fetch("main")
    assert await origin.fetch("main") == repo.head_sha
    with pytest.raises(NotFound):
        await origin.fetch("gone")
