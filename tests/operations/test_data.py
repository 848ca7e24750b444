import asyncio
import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import select, update

from gugabobo.db import Database, copying, schema
from gugabobo.errors import Refusal
from gugabobo.jobs import JobKind, enqueue
from gugabobo.jobs.tables import JobRow
from gugabobo.messaging import Address, Outbound, outbox
from gugabobo.messaging.tables import Delivery, SentMessage
from tests.waiting import until
from tests.world.processes import EXECUTABLE

MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9999", "{last}"

def upgrade():
    rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("deliveries", recreate=rebuild) as table:
        table.add_column(sa.Column("novelty", sa.Text))
    op.create_table("novelties", sa.Column("id", sa.Integer, primary_key=True))
"""


def contents(db):
    with db.transaction(write=False) as tx:
        return {
            table.name: tx.execute(select(table).order_by(*table.primary_key)).all()
            for table in schema.metadata().sorted_tables
        }


async def said(world):
    return (await world.cli("messages", "list", "--json")).stdout


@pytest.mark.slow
async def test_a_backup_of_a_running_bot_is_restored_and_moved_to_postgresql(world, postgres):
    await world.start(language="en")
    owner = world.owner()
    await owner.asks("first 你好 🐧")
    backup = Path((await world.cli("db", "backup")).stdout.strip())
    assert backup.stat().st_mode & 0o777 == 0o600
    await owner.asks("second")
    assert "Stop them" in (await world.cli("db", "restore", backup, "--yes", ok=False)).stderr
    await world.bot.kill()

    (torn := world.home / "torn.db").write_bytes(backup.read_bytes()[:9000])
    assert "not an intact" in (await world.cli("db", "restore", torn, "--yes", ok=False)).stderr
    missing = (await world.cli("db", "restore", backup.name, "--yes", ok=False)).stderr
    assert "There is no file" in missing and str(backup.parent) in missing
    assert "second" in await said(world)
    Path((await world.cli("db", "path")).stdout.strip()).write_bytes(b"damaged" * 999)
    assert "cannot be used" in (await world.cli("status", ok=False)).stderr
    await world.cli("db", "restore", backup, stdin="y\n")
    assert "first 你好 🐧" in (restored := await said(world)) and "second" not in restored

    await world.cli("db", "copy", url := postgres.new_database())
    with closing(Database(url)) as moved:
        assert contents(moved) == contents(world.db)
    assert "already holds data" in (await world.cli("db", "copy", url, ok=False)).stderr
    await world.start(database_url=url)
    await owner.says("third")
    await owner.message_with("third")
    assert "first 你好 🐧" in world.models.calls[-1].text


async def refused(world, *command):
    said = (await world.cli(*command, ok=False)).output
    assert "Traceback" not in said
    return said


@pytest.mark.slow
async def test_a_user_who_may_not_make_tables_is_told_the_remedy(world, postgres):
    world.configure(language="en")
    assert "DATABASE_URL" not in await refused(world, "db", "copy", "foo")
    await world.cli("db", "backup", backup := world.home / "backup.db")
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as admin:
        admin.execute("CREATE USER weak; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        remedy = f"ALTER DATABASE {admin.info.dbname} OWNER TO weak"
        weak = url.replace("bot@", "weak@")
        assert remedy in await refused(world, "db", "copy", weak)
        world.configure(database_url=weak)
        for command in ("status", "doctor"):
            assert remedy in await refused(world, command)
        admin.execute(remedy)
        await world.cli("status")

        admin.execute("REASSIGN OWNED BY weak TO bot")
        admin.execute("GRANT ALL ON ALL TABLES IN SCHEMA public TO weak")
        await world.cli("status")
        assert "must be owner" in await refused(world, "db", "restore", backup, "--yes")


@pytest.mark.slow
async def test_a_database_with_no_encoding_holds_any_text(world, postgres):
    world.configure(database_url=postgres.new_database("SQL_ASCII"))
    await world.cli("chat", "你好 🐧")
    assert "你好 🐧" in (await world.cli("messages", "search", "你好")).stdout


@pytest.mark.slow
async def test_a_narrow_encoding_is_refused_unless_it_is_in_use(world, postgres):
    world.configure(language="en")
    url = postgres.new_database("LATIN1")
    assert "LATIN1" in await refused(world, "db", "copy", url)
    world.configure(database_url=url)
    assert "createdb -E UTF8" in await refused(world, "chat", "你好")

    with closing(Database(url)) as db, schema.altering(db) as connection:
        schema.upgrade(connection)
    await world.cli("chat", "hello")
    await world.cli("db", "backup")
    assert "createdb -E UTF8" in await refused(world, "doctor")
    assert "createdb -E UTF8" in (await world.cli("chat", "你好")).stdout


def test_a_migration_follows_a_backup_keeps_rows_and_can_be_undone(db, tmp_path, monkeypatch):
    with db.transaction() as tx:
        sent = outbox.send(tx, Address(platform="qq", chat_id="1"), Outbound(text="你好"))
        tx.add(SentMessage(delivery_id=sent, platform="qq", chat_id="1", message_id="7"))
    before, backup = contents(db), tmp_path / "before.db"
    newer = shutil.copytree(schema.MIGRATIONS, tmp_path / "newer/db/migrations")
    (newer / "versions/9999_more.py").write_text(MIGRATION.format(last=schema.revisions()[-1]))

    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", newer)
        schema.migrate(db, lambda: copying.back_up(db, backup))
    assert contents(db) == before
    with pytest.raises(Refusal, match=r"db\.newer|newer release"):
        schema.migrate(db)

    copying.restore(db, backup, tmp_path / "aside.db")
    assert schema.known_revision(db) == schema.revisions()[-1] and contents(db) == before
    with db.transaction() as tx:
        assert "novelties" not in copying._tables(tx.connection()).tables
        assert enqueue(tx, JobKind("next")) == 2


def test_a_newer_schema_steps_back_with_its_rows_unless_they_no_longer_fit(db, tmp_path):
    def upgrade(statement):
        with schema.altering(db) as connection:
            connection.exec_driver_sql(statement)
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    upgrade("ALTER TABLE jobs ADD COLUMN mood TEXT")
    with db.transaction() as tx:
        outbox.send(tx, Address(platform="qq", chat_id="1"), Outbound(text="你好"))
    before = contents(db)

    copying.step_back(db, tmp_path / "aside.db")

    assert schema.known_revision(db) == schema.revisions()[-1] and contents(db) == before
    with db.transaction() as tx:
        assert "mood" not in copying._tables(tx.connection()).tables["jobs"].columns
    upgrade("ALTER TABLE messages RENAME COLUMN content TO words")
    with pytest.raises(Refusal, match="content"):
        copying.step_back(db, tmp_path / "other.db")
    with db.transaction() as tx:
        assert schema.stored_revision(tx.connection()) == "9999"


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.execute("CREATE TABLE orders (id)")
    with closing(Database(f"sqlite:///{tmp_path}/shop.db")) as db, pytest.raises(Refusal) as found:
        schema.migrate(db)
    assert "orders" in str(found.value)


def old_file(path, days):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    for part in (path, path.parent):
        os.utime(part, (time.time() - days * 86400,) * 2)
    return path


async def test_old_leftovers_go_while_conversations_cards_and_recent_keys_stay(world):
    await world.start()
    owner = world.owner("qq")
    await owner.asks("long ago")
    with world.db.transaction() as tx:
        outbox.notify_owners(tx, world.settings, "a card", topic="approval:1")
    await owner.next_message()
    await world.settle()
    with world.db.transaction() as tx:
        tx.execute(update(JobRow).values(finished_at=tx.now - timedelta(days=31)))
        tx.execute(update(Delivery).values(created_at=tx.now - timedelta(days=31)))
    recent = await owner.says("lately")
    await owner.next_message()
    await world.bot.stop()
    data = world.home / "data"
    old = ("logs/gugabobo-1.jsonl.3", "runs/task-1/1", "sandbox/workspaces/task-1.x/file")
    old += ("sandbox/caches/a.git/FETCH_HEAD", "sandbox/dependencies/a/b/ready")
    gone = [old_file(data / name, 31) for name in old]
    kept = [old_file(data / "runs/task-2/1", 29), old_file(data / "backups/manual-1.db", 999)]

    await world.start()

    await until(
        lambda: world.rows(
            JobRow, JobRow.kind == "housekeeping.prune", JobRow.finished_at > JobRow.created_at
        )
    )
    await until(lambda: not any(path.exists() for path in gone))
    assert all(path.exists() for path in kept)
    assert len(world.rows(JobRow, JobRow.kind == "chat.turn")) == 1
    assert [row.topic for row in world.rows(Delivery)] == ["approval:1", "approval:1", None]
    await world.qq.deliver(recent.raw)
    await world.settle()
    assert not owner.unread and "long ago" in await said(world)


@pytest.mark.slow
async def test_no_backup_is_restored_under_a_chat_that_waits_at_its_prompt(world):
    world.configure(language="en")
    await world.cli("status")
    restore = ("db", "restore", (await world.cli("db", "backup")).stdout.strip(), "--yes")
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    chat = await asyncio.create_subprocess_exec(
        EXECUTABLE, "chat", cwd=world.home, env=world.env, **pipes
    )
    try:
        chat.stdin.write(b"/whoami\n")
        await chat.stdout.readline()
        assert "Stop them" in (await world.cli(*restore, ok=False)).stderr
    finally:
        await chat.communicate(b"/exit\n")
    await world.cli(*restore)
