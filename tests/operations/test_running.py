import json
import logging
import signal

from gugabobo.config import Settings
from gugabobo.jobs import JobKind, enqueue
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.ops import logs, release
from tests.scenarios import fixing
from tests.waiting import until
from tests.world.people import hold


async def failing(world):
    response = await world.http.get("/health")
    failed = {name for name, ok in response.json()["checks"].items() if not ok}
    assert response.status_code == (503 if failed else 200)
    return failed


async def test_health_goes_bad_with_a_dead_queue_or_channel_and_names_nothing(world):
    quick = {"execution_lease_seconds": 3, "execution_heartbeat_seconds": 0.2}
    await world.start("api", "--queues", "control,chat", channel_offline_seconds=0.3, **quick)
    report = (await world.http.get("/health")).json()
    assert report.keys() == {"status", "phase", "revision", "checks"}
    assert (report["status"], report["revision"]) == ("ok", release.revision())

    with world.db.transaction() as tx:
        enqueue(tx, JobKind("fix", "sandbox"), run_at=tx.now.replace(year=2020))
    await world.qq.log_out()

    async def both():
        return await failing(world) == {"queues", "channels"}

    await until(both)


def polling_dies():
    from gugabobo_telegram.receiving import Receiver

    async def run(self, sink):
        raise RuntimeError("a bug")

    Receiver.run = run


def heartbeat_dies():
    import asyncio

    from gugabobo.jobs.worker import Worker

    polling_dies()
    Worker._heartbeat = lambda self: asyncio.Event().wait()


async def test_health_goes_bad_when_polling_and_the_worker_have_died(world):
    quick = {"execution_lease_seconds": 0.5, "execution_heartbeat_seconds": 0.2}
    await world.start(prelude=heartbeat_dies, **quick)

    async def both():
        return await failing(world) >= {"receiving", "worker"}

    await until(both)


async def test_sigterm_lets_a_turn_finish_and_its_answer_is_sent_once(world):
    await world.start()
    answer = hold(world, "slowly")
    await world.owner("qq").says("slowly")
    await until(lambda: world.models.calls)

    world.bot.signal(signal.SIGTERM)
    await until(lambda: "SIGTERM" in world.bot.stderr)
    answer.set()

    assert (await world.bot.ended()).code == 0
    assert [job.status for job in world.rows(JobRow, JobRow.kind == "chat.turn")] == [Status.DONE]
    await world.start()
    assert "at last" in await world.owner("qq").next_message()
    assert len(world.models.calls) == 1
    first = (world.home / "data/logs/gugabobo-1.jsonl").read_text().splitlines()
    assert any("SIGTERM" in json.loads(line)["message"] for line in first)


async def test_the_api_alone_clears_away_a_workspace_that_a_killed_process_left(world):
    fixing.prepare(world, "no-such-image").open_issue()
    await world.cli("issue", "scan")
    (left := world.settings.data_dir / "sandbox/workspaces/improvement-1").mkdir(parents=True)
    await world.start("api")
    await until(lambda: not left.exists(), "the sweep")


async def test_a_start_names_the_github_account_once(desk):
    bot = await desk.world.start()
    await until(lambda: "Agents may work on: acme/web" in bot.output and "Policy" in bot.stdout)
    assert bot.output.count(desk.world.github.login) == 1


def test_logs_are_json_lines_that_rotate_and_hold_no_secret(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MOST_BYTES", 2000)
    monkeypatch.setattr(logs, "configure", lambda *_: None)
    settings, secret = Settings(data_dir=tmp_path), 'pass"word'

    with logs.to_file(settings, lambda text: text.replace(secret, "***")):
        for number in range(100):
            logging.getLogger("any").error("%s\n%s", number, secret, exc_info=OSError(secret))
        with logs.to_file(settings, str):
            assert (tmp_path / "logs/gugabobo-2.jsonl").exists()

    files = list(tmp_path.glob("logs/gugabobo-1.jsonl*"))
    entries = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    assert len(files) == logs.FILES_KEPT and len(entries) < 100
    assert "99\n***" in [entry["message"] for entry in entries]
    assert {entry["traceback"] for entry in entries} == {"OSError: ***"}
