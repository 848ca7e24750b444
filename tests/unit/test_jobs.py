"""The queue's promises, on SQLite and on PostgreSQL."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from gugabobo import fence
from gugabobo.config import Settings
from gugabobo.db import Database, Tx
from gugabobo.errors import Later, Refusal
from gugabobo.jobs import Job, JobKind, Schedule, control, enqueue, leases, switches
from gugabobo.jobs.schedule import Scheduler, tick
from gugabobo.jobs.tables import JobRow, Status, Switch
from gugabobo.jobs.worker import Worker
from gugabobo.llm import ModelTimeout
from tests.waiting import until

WORK = JobKind("work", "q", max_attempts=3)


def worker(db, folder, handler, **settings):
    settings = Settings(data_dir=folder, **settings)
    handlers = {"work": handler, "mourn": handler}
    return Worker(db, settings, handlers, {"q": 8, "control": 1}, redact=str)


def rows(db, table=JobRow):
    with db.transaction(write=False) as tx:
        return list(tx.scalars(select(table).order_by(*table.__table__.primary_key)))


async def all_are(db, status):
    await until(lambda: {row.status for row in rows(db)} == {status}, f"all jobs to be {status}")


def leave_mark(tx, name):
    tx.add(Switch(name=name))


def marks(db):
    return [row.name for row in rows(db, Switch)]


@pytest.fixture
def other_process(database_url, tmp_path):
    """Starts a worker whose handler sends itself a signal, and then tries to commit."""
    started = []

    def start(signal_name, folder, lease=120):
        arguments = [database_url, tmp_path / folder, signal_name, str(lease)]
        command = [sys.executable, "-m", "tests.unit.signalled_worker", *arguments]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


async def commit_mine(job):
    await job.commit(leave_mark, "mine")


def test_racing_claimers_get_one_winner_for_each_job(db, database_url):
    with db.transaction() as tx:
        expected = [enqueue(tx, WORK) for _ in range(40)]

    def claim_all(name):
        won = []
        with closing(Database(database_url)) as own:
            while True:
                with own.transaction() as tx:
                    claimed = leases.claim(tx, "q", 1, name, 60)
                if not claimed:
                    return won
                won.append(claimed[0].id)

    with ThreadPoolExecutor(4) as threads:
        winners = list(threads.map(claim_all, "abcd"))
    assert sorted(job for won in winners for job in won) == expected


async def test_a_job_whose_worker_died_on_another_host_is_reclaimed(db, tmp_path, other_process):
    await db.write(enqueue, WORK)
    victim = other_process("SIGKILL", "other-host", lease=1)
    await until(lambda: victim.poll() == -signal.SIGKILL)
    async with worker(db, tmp_path, commit_mine, execution_heartbeat_seconds=0.1):
        await all_are(db, Status.DONE)
    assert (rows(db)[0].attempts, marks(db)) == (2, ["mine"])


async def test_a_restart_does_not_wait_out_the_lease(db, tmp_path, other_process):
    await db.write(enqueue, WORK)
    victim = other_process("SIGKILL", "here", lease=3600)
    await until(lambda: victim.poll() == -signal.SIGKILL)
    async with worker(db, tmp_path / "here", commit_mine):
        await all_are(db, Status.DONE)


async def test_a_paused_worker_that_wakes_cannot_commit(db, tmp_path, other_process):
    await db.write(enqueue, WORK)
    sleeper = other_process("SIGSTOP", "here", lease=1)
    await asyncio.to_thread(os.waitpid, sleeper.pid, os.WUNTRACED)
    taken_over, woke = asyncio.Event(), asyncio.Event()

    async def commit_later(job):
        taken_over.set()
        await woke.wait()
        await commit_mine(job)

    async with worker(db, tmp_path / "here", commit_later, execution_heartbeat_seconds=0.1):
        await taken_over.wait()
        sleeper.send_signal(signal.SIGCONT)
        assert await asyncio.to_thread(sleeper.stdout.readline) == "refused\n"
        woke.set()
        await all_are(db, Status.DONE)
    assert marks(db) == ["mine"]


async def test_a_job_that_keeps_killing_its_worker_ends_as_failed(db, tmp_path, other_process):
    await db.write(enqueue, JobKind("work", "q", max_attempts=2))
    for _ in range(2):
        await asyncio.to_thread(other_process("SIGKILL", "here").wait)
    async with worker(db, tmp_path / "here", commit_mine):
        await all_are(db, Status.FAILED)
    assert not marks(db)


async def test_a_lane_runs_one_job_at_a_time_in_order_across_a_retry(db, tmp_path):
    steps = []

    async def handle(job):
        steps.append(("start", job.args["n"]))
        await asyncio.sleep(0.01)
        steps.append(("end", job.args["n"]))
        if job.args["n"] == 1 and job.attempt == 1:
            raise ConnectionError

    async with worker(db, tmp_path / "a", handle), worker(db, tmp_path / "b", handle):
        for n in range(4):
            await db.write(enqueue, WORK, {"n": n}, lane="one")
        await all_are(db, Status.DONE)
    assert steps == [(step, n) for n in (0, 1, 1, 2, 3) for step in ("start", "end")]


async def test_either_the_cancel_or_the_result_counts_never_both(db):
    def cancel(tx, job_id):
        control.cancel(tx, tx.require(JobRow, job_id))

    for round_number in range(10):
        job_id = await db.write(enqueue, WORK)
        job = Job(db, (await db.write(leases.claim, "q", 1, "w", 60))[0])
        racers = [job.commit(leave_mark, str(job_id)), db.write(cancel, job_id)]
        order = 1 if round_number % 2 else -1
        finished, cancelled = (await asyncio.gather(*racers[::order], return_exceptions=True))[
            ::order
        ]
        if str(job_id) in marks(db):
            assert isinstance(cancelled, Refusal)
        else:
            assert isinstance(finished, leases.LeaseLost) and cancelled is None
    assert len(marks(db)) == 5


async def test_cancel_stops_a_running_job_and_retry_runs_it_again(db, tmp_path):
    seen = []

    async def handle(job):
        seen.append(job.args.get("failure", {}).get("cancelled", "work"))
        if len(seen) == 1:
            await asyncio.Event().wait()

    job_id = await db.write(enqueue, JobKind("work", "q", on_failure=JobKind("mourn")))
    async with worker(db, tmp_path, handle):
        await until(lambda: seen)
        await db.write(lambda tx: control.cancel(tx, tx.require(JobRow, job_id)))
        await until(lambda: seen == ["work", True])
        assert rows(db)[0].status == Status.CANCELLED
        await db.write(lambda tx: control.retry(tx, tx.require(JobRow, job_id)))
        await all_are(db, Status.DONE)


@pytest.mark.parametrize(
    ("fault", "words", "level"),
    [(ModelTimeout("slow"), "slow", "WARNING"), (KeyError("id"), "KeyError: 'id'", "ERROR")],
)
async def test_only_a_bug_shows_its_class_and_traceback(db, tmp_path, caplog, fault, words, level):
    async def handle(job):
        raise fault

    await db.write(enqueue, JobKind("work", "q", max_attempts=1))
    async with worker(db, tmp_path, handle):
        await all_are(db, Status.FAILED)
    assert rows(db)[0].error == words
    logged = [(r.levelname, bool(r.exc_info)) for r in caplog.records if "failed on" in r.message]
    assert logged == [(level, level == "ERROR")]


async def test_waiting_costs_no_attempt_and_a_refusal_is_final(db, tmp_path):
    calls = []

    async def handle(job):
        calls.append(job.attempt)
        raise Later(0, "busy") if len(calls) < 5 else Refusal("tasks.paused")

    await db.write(enqueue, WORK)
    async with worker(db, tmp_path, handle):
        await all_are(db, Status.FAILED)
    assert calls == [1] * 5


@pytest.mark.parametrize("write", [Job.save, Job.commit])
async def test_an_expired_lease_cannot_write_even_before_anyone_takes_over(db, write):
    await db.write(enqueue, WORK)
    job = Job(db, (await db.write(leases.claim, "q", 1, "w", 60))[0])
    with db.transaction() as tx:
        tx.execute(update(JobRow).values(lease_until=tx.now - timedelta(seconds=1)))
    with pytest.raises(leases.LeaseLost):
        await write(job, leave_mark, "late")
    assert not marks(db)


@pytest.mark.parametrize("write", [Job.save, Job.commit])
async def test_an_earlier_attempt_cannot_write_under_a_later_ones_lease(db, write):
    await db.write(enqueue, WORK)
    first = Job(db, (await db.write(leases.claim, "q", 1, "w", 60))[0])
    await db.write(leases.reclaim, ["w"])
    second = Job(db, (await db.write(leases.claim, "q", 1, "w", 60))[0])
    with pytest.raises(leases.LeaseLost):
        await write(first, leave_mark, "first")
    assert not await db.write(leases.renew, [(first.id, first.token)], 60)
    await write(second, leave_mark, "second")
    assert marks(db) == ["second"]


async def test_heartbeats_let_a_job_write_outside_after_its_first_lease(db, tmp_path):
    await db.write(enqueue, WORK)
    tries = []

    async def slow(job):
        tries.append(first := job.held_until)
        await until(lambda: time.monotonic() > first)
        if len(tries) == 1:
            fence.check()

    quick = {"execution_lease_seconds": 2, "execution_heartbeat_seconds": 0.1}
    async with worker(db, tmp_path, slow, **quick):
        await all_are(db, Status.DONE)
    assert len(tries) == 1


async def test_a_rollback_leaves_no_job_and_a_key_drops_repeats(db):
    def half_done(tx: Tx):
        enqueue(tx, WORK, key="event")
        raise ValueError

    with pytest.raises(ValueError):
        await db.write(half_done)
    assert not rows(db)
    assert await db.write(enqueue, WORK, key="event")
    assert await db.write(enqueue, WORK, key="event") is None


async def test_two_schedulers_make_one_tick(db, tmp_path):
    scan, witness = (Schedule(name, WORK, every=10**9) for name in ("scan", "witness"))

    async def nothing(job):
        pass

    async with worker(db, tmp_path, nothing), Scheduler(db, lambda: [scan]):
        await all_are(db, Status.DONE)
        async with Scheduler(db, lambda: [scan, witness]):
            await until(lambda: rows(db)[-1].lane == "schedule:witness")
    assert [row.lane for row in rows(db)] == ["schedule:scan", "schedule:witness"]


async def test_nothing_timed_starts_while_the_scheduler_is_stopped(db):
    for on in (False, True):
        await db.write(switches.turn, switches.SCHEDULER, on=on)
        await db.write(tick, Schedule("scan", WORK, every=60))
        assert len(rows(db)) == on


async def test_a_tick_that_is_cut_short_by_a_stop_is_no_error(db, caplog):
    caplog.set_level("INFO", "apscheduler")
    began, may_end = threading.Event(), threading.Event()

    def slowly(_tx):
        began.set()
        return may_end.wait(10)

    async with Scheduler(db, lambda: [Schedule("scan", WORK, every=60, when=slowly)]):
        await until(began.is_set)
    await until(lambda: "executed successfully" in caplog.text or "raised" in caplog.text)
    may_end.set()
    assert "raised" not in caplog.text
