"""Trouble with the host ends in recovery, and in one notice to the owner."""

import asyncio
import errno
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from sqlalchemy import update

from gugabobo.jobs.leases import ATTEMPTS_IN_AN_OUTAGE
from gugabobo.jobs.tables import JobRow, Tick
from gugabobo.messaging.tables import Delivery
from gugabobo.tasks.review import prompts
from tests.fakes.models import Reply
from tests.faults import staging
from tests.faults.staging import failed_jobs, warnings
from tests.needs import need
from tests.ports import free_port
from tests.postgres import Postgres
from tests.scenarios import fixing
from tests.waiting import until
from tests.world.people import hold

pytestmark = pytest.mark.slow
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture
def owner(world):
    world.configure(language="en", owner_qq_ids=None, execution_heartbeat_seconds=0.5)
    return world.owner()


async def ride_out(world, owner, begin, end, notice):
    """One answer is being thought about when the trouble begins, and messages come during it."""
    thinker, asker, on_qq = *map(world.telegram.person, (2, 3)), world.qq.person(20002)
    assert "before" in await asker.asks("before")
    release = hold(world, "slowly")
    await thinker.says("slowly")
    await until(lambda: len(world.models.calls) == 2)

    await asyncio.to_thread(begin)
    release.set()
    await asker.says("meanwhile")
    reported = asyncio.create_task(on_qq.says("reported once"))
    await owner.message_with(notice)
    await reported
    await until(lambda: "cannot use the database" in world.bot.output)
    await asyncio.to_thread(end)

    assert "slowly" in await thinker.next_message()
    assert "meanwhile" in await asker.next_message()
    assert "reported once" in await on_qq.next_message()
    assert "after" in await asker.asks("after")
    await world.settle()
    assert not any(person.unread for person in (thinker, asker, on_qq))
    assert len(world.models.calls) == 5, "an answer was paid for twice"
    assert len(warnings(owner)) == 1 and not failed_jobs(world)


def test_a_full_disk(request, tmp_path):
    can_mount = shutil.which("unshare") and subprocess.run([*OWN_MOUNTS, "true"]).returncode == 0
    need(can_mount, "mount namespaces (unshare)")
    (disk := tmp_path / "disk").mkdir()
    mount = ["sh", "-c", 'mount -t tmpfs -o size=48m tmpfs "$0" && exec "$@"', disk]
    options = ["-q", "-o", "python_functions=story_*", f"--basetemp={tmp_path / 'inner'}"]
    command = [*OWN_MOUNTS, *mount, sys.executable, "-m", "pytest", *options, __file__]
    ran = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


async def story_the_disk_fills_and_is_cleared(world, owner, tmp_path):
    disk = tmp_path.parent.parent / "disk"
    assert disk.is_mount() and shutil.disk_usage(disk).total == 48 << 20

    def fill():
        # An emptied write-ahead log has no old pages to use again.
        with closing(sqlite3.connect(disk / "gugabobo.db", timeout=30)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with pytest.raises(OSError, match=f"{errno.ENOSPC}"):
            (disk / "filler").write_bytes(bytes(48 << 20))

    await world.start(data_dir=disk, trouble_seconds=8)
    await ride_out(world, owner, fill, (disk / "filler").unlink, "The disk is full")


def impatient_with_locks():
    from gugabobo.db import dialects

    dialects.BUSY_SECONDS = 1


async def test_a_database_that_another_program_has_locked(world, owner):
    await world.start(trouble_seconds=4, prelude=impatient_with_locks)
    how = {"isolation_level": None, "check_same_thread": False, "timeout": 30}
    with closing(sqlite3.connect(world.db.dialect.path, **how)) as other:
        lock = lambda: other.execute("BEGIN IMMEDIATE")  # noqa: E731
        await ride_out(world, owner, lock, other.rollback, "cannot write to the database")


async def test_a_restart_of_postgresql_that_outlasts_the_leases(world, owner):
    with Postgres(free_port()) as server:
        url = server.new_database()
        world.configure(merge_poll_seconds=0.2)
        await world.start(database_url=url, trouble_seconds=6, execution_lease_seconds=5)
        await ride_out(world, owner, server.stop, server.start, "cannot write to the database")
        assert "misses a turn" in world.bot.output and "Traceback" not in world.bot.output


async def test_docker_restarts_under_a_fix_and_then_comes_up_after_the_bot(
    world, owner, runner_image, tmp_path_factory
):
    repo = fixing.prepare(world, runner_image)
    repo.open_issue(fixing.TITLE, fixing.BODY)
    proxy = staging.EngineProxy(tmp_path_factory.mktemp("engine") / "socket")
    world.env["DOCKER_HOST"] = f"unix://{proxy.path}"
    await proxy.start()
    asked = []
    world.models.on(lambda call: "Write" in call.tools and not asked, _hang(asked))
    await world.start(trouble_seconds=1)
    await until(lambda: asked, seconds=120)

    proxy.stop()
    await owner.message_with("container engine")
    await world.bot.stop()
    tried = _attempts(world)
    await world.start(prelude=staging.hurried)
    await until(lambda: _attempts(world) > max(tried, 5))
    await proxy.start()

    await until(lambda: repo.pulls, seconds=180)
    await owner.message_with("🔀")
    proxy.stop()
    assert len(repo.pulls) == len(warnings(owner)) == 1 and not failed_jobs(world)
    assert not world.containers()


def _hang(asked):
    async def answer(call):
        asked.append(call)
        await asyncio.Event().wait()

    return answer


def _attempts(world):
    return world.rows(JobRow, JobRow.kind == "improvement.run")[0].attempts


@pytest.mark.parametrize("service", ["github", "models"])
async def test_a_service_that_is_down_for_many_attempts_costs_no_review(world, owner, service):
    world.models.on(prompts.READ, {"summary": "Fine.", "findings": []})
    world.models.on(fixing.JUDGE, {"worthwhile": False, "confidence": 1, "rationale": "No."})
    repo = world.github.repository("web")
    pull, _ = repo.open_pr(), repo.open_issue()
    pattern = {"github": r"/(pulls|issues)/\d", "models": "."}[service]
    fault = getattr(world, service).fail(pattern, status=503, times=float("inf"))
    await world.start(trouble_seconds=2, prelude=staging.hurried)
    await until(lambda: len(world.rows(JobRow, JobRow.attempts > 5)) == 2)
    fault.times = 0
    await until(lambda: pull.reviews and fixing.judgements(world))
    await world.settle()
    assert len(warnings(owner)) == 1 and not failed_jobs(world)


async def test_the_clock_jumps_back_and_forward(world, owner):
    repo, person = world.github.repository("web"), world.telegram.person(2)
    world.models.on(prompts.READ, {"summary": "Fine.", "findings": []})
    settings = {"github_review_interval_seconds": 1, "chat_rate_per_minute": 2}
    await world.start(trouble_seconds=4, prelude=staging.movable_clock, **settings)

    def jump(hours):
        (world.home / staging.SHIFT_FILE).write_text(str(hours * 3600))
        world.bot.signal(signal.SIGUSR1)

    await person.asks("one")
    world.telegram.flood(person, 5)
    await person.says("two")
    await until(lambda: world.rows(JobRow, JobRow.error.contains("slow down")))
    await until(lambda: world.rows(Tick, Tick.name == "pulse"))
    world.telegram._floods.clear()
    jump(-8)
    await owner.message_with("clock went back")
    assert "two" in await person.next_message()
    assert "three" in await person.asks("three")
    pull = repo.open_pr()
    await until(lambda: pull.reviews)

    jump(30)
    await owner.message_with("the clock was set forward")
    assert "four" in await person.asks("four")
    assert len(warnings(owner)) == 2 and len(pull.reviews) == 1 and not person.unread


async def test_a_day_of_downtime(world, owner):
    repo, person = world.github.repository("web"), world.telegram.person(2)
    world.models.on(prompts.READ, {"summary": "Fine.", "findings": []})
    await world.start(trouble_seconds=4, github_review_interval_seconds=1)
    await until(lambda: world.rows(Tick, Tick.name == "pulse"))
    await world.bot.kill()

    a_day_ago = update(Tick).filter_by(name="pulse").values(slot=Tick.slot - 86400)
    await world.db.write(lambda tx: tx.execute(a_day_ago))
    pull = repo.open_pr()
    # More than a minute's allowance, but written over hours.
    for hours in range(23, 0, -1):
        said = await person.says(f"written {hours} hours ago")
        said.raw["message"]["date"] = int(time.time()) - hours * 3600
    await world.start()

    await person.message_with("written 1 hours ago")
    await owner.message_with("I was not running")
    await until(lambda: pull.reviews)
    await world.settle()
    asked = "\n".join(call.prompt for call in world.models.calls)
    assert all(f"written {hours} hours ago" in asked for hours in range(1, 24))
    assert len(warnings(owner)) == len(pull.reviews) == 1


async def test_an_expired_github_token_is_told_once(world, owner):
    world.github.expire_tokens()
    await world.start(github_review_interval_seconds=0.2)
    await until(lambda: len(world.rows(JobRow, JobRow.error.contains("credentials"))) > 3)
    assert "has not expired" in await owner.next_message()
    assert len(world.rows(Delivery)) == 1


async def test_an_issue_that_always_fails_is_given_up_while_the_rest_goes_on(world, owner):
    repo = world.github.repository("web", ci={"test": "success"})
    world.models.on(fixing.JUDGE, {"worthwhile": False, "confidence": 1, "rationale": "No."})
    world.models.on("cursed", Reply("overloaded", status=500))
    for title in ("cursed", "second", "third"):
        repo.open_issue(title)
    pull = repo.open_pr()
    await world.start(github_review_enabled=False, prelude=staging.hurried)
    await owner.says(f"/merge acme/web#{pull.number}@{pull.head_sha}")
    await until(lambda: pull.merged and failed_jobs(world))
    await world.settle()
    assert [kind for kind, _ in failed_jobs(world)] == ["issue.evaluate"]
    assert len(fixing.judgements(world)) == 2 + ATTEMPTS_IN_AN_OUTAGE
