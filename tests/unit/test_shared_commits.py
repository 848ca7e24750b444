"""Writes that wait for each other share a commit, on SQLite and on PostgreSQL."""

import asyncio
import threading

from sqlalchemy import event, insert, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from gugabobo.jobs.tables import Switch


def mark(tx, name):
    tx.add(Switch(name=name))
    tx.signals.add(name)
    return name


def marks(tx):
    return set(tx.scalars(select(Switch.name)))


async def behind_one_another(db, *works):
    """The outcome of each, when all wait for a write that leaves the mark `first`."""
    all_wait = threading.Event()

    def first(tx):
        assert all_wait.wait(60)
        return mark(tx, "first")

    writes = [asyncio.ensure_future(db.write(work)) for work in (first, *works)]
    await asyncio.sleep(0)
    all_wait.set()
    return await asyncio.gather(*writes, return_exceptions=True)


async def test_a_write_that_fails_takes_no_other_with_it(db, monkeypatch):
    monkeypatch.setattr("gugabobo.db.engine.LONGEST_SHARING_SECONDS", 60)
    commits, heard = [], set()
    event.listen(db.dialect.engine, "commit", commits.append)
    db.listeners.append(heard.update)

    def changes_its_mind(tx):
        tx.connection().execute(insert(Switch), {"name": "undone"})
        tx.signals.add("undone")
        raise KeyError

    def repeats_a_mark(tx):
        tx.insert(Switch(name="half"))
        mark(tx, "first")

    *fine, saw, undone, later, repeated, last = await behind_one_another(
        db,
        lambda tx: mark(tx, "second"),
        marks,
        changes_its_mind,
        lambda tx: mark(tx, "later"),
        repeats_a_mark,
        lambda tx: mark(tx, "last"),
    )
    assert saw == set(fine) == {"first", "second"}
    assert isinstance(undone, KeyError) and isinstance(repeated, IntegrityError)
    assert await db.read(marks) == heard == {*fine, later, last}
    assert len(commits) == 3


async def test_no_write_is_reported_when_the_database_undoes_them_all(db, monkeypatch):
    monkeypatch.setattr("gugabobo.db.engine.LONGEST_SHARING_SECONDS", 60)

    def meets_a_fault(tx):
        tx.connection().connection.rollback()
        raise KeyError

    *lost, last = await behind_one_another(
        db, lambda tx: mark(tx, "second"), meets_a_fault, lambda tx: mark(tx, "last")
    )
    assert all(isinstance(outcome, DBAPIError) for outcome in lost)
    assert await db.read(marks) == {last}
