"""What each release stored opens, whole, in this one."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
import time_machine
from sqlalchemy import MetaData, func, select

from gugabobo import app
from gugabobo.config.environment import SettingsSource
from gugabobo.db import schema
from gugabobo.jobs.tables import JobRow, WorkerRow
from gugabobo.services import Services
from gugabobo.tasks.brief import Brief
from gugabobo.tasks.fix.tables import Improvement
from tests.releases.record import MEMORY, SAID, UNANSWERED
from tests.web.test_pages import crawl

RELEASES = sorted(Path(__file__).parent.glob("*.sql"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def counts(request, world):
    """Puts a release's database in the world, and gives the number of rows in each table."""
    (folder := world.settings.data_dir / "workers").mkdir(parents=True)
    with closing(sqlite3.connect(folder.parent / "gugabobo.db")) as stored:
        stored.executescript(request.param.read_text("utf-8"))
        for (worker,) in stored.execute(f"SELECT id FROM {WorkerRow.__tablename__}"):
            (folder / f"{worker}.worker").touch()
        tables = stored.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        names = [name for (name,) in tables if name != "sqlite_sequence"]
        return {n: stored.execute(f"SELECT count(*) FROM {n}").fetchone()[0] for n in names}


async def test_every_row_and_kind_of_job_is_still_understood(world, counts):
    with world.db.transaction(write=False) as tx:
        (found := MetaData()).reflect(tx.connection())
        now = {n: tx.scalar(select(func.count()).select_from(t)) for n, t in found.tables.items()}
        for table in schema.metadata().sorted_tables:
            tx.execute(select(table)).all()  # A state that has lost its name would raise.
    assert counts.items() <= now.items()
    assert [Brief.model_validate(row.brief) for row in world.rows(Improvement)]

    services = Services(SettingsSource(world.home / ".env", world.env))
    kinds = {kind for job in world.rows(JobRow) for kind in (job.kind, job.on_failure) if kind}
    assert kinds <= app.handlers(services).keys()
    await services.aclose()


def years_later():
    time_machine.travel(time.time() + 1000 * 86_400).start()


async def test_the_bot_goes_on_where_that_release_was_killed(world, counts):
    owner, on_qq, friend = world.owner(), world.owner("qq"), world.qq.person(20002)
    await world.start(github_organization=None, language="en", prelude=years_later)

    await owner.message_with(UNANSWERED)
    (asked,) = (call for call in world.models.calls if UNANSWERED in call.prompt)
    assert MEMORY in asked.text and SAID in asked.text
    await friend.says("/reminders")
    await friend.message_with("#1")
    await on_qq.says("/pending")
    assert "acme/stats#2" in await on_qq.message_with("acme/web#2")
    from_github = ("/diff", "/checks")
    assert "/dashboard/tasks/5" in await crawl(world.http, "zh", but=from_github)
