"""Backups and copies. A backup is a SQLite file, whichever database it came from."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, func, insert, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from gugabobo.db import schema
from gugabobo.db.dialects import SQLite
from gugabobo.db.engine import Database
from gugabobo.errors import Refusal

BATCH = 1000
VERSION_TABLE = "alembic_version"


def _opened(path: Path) -> closing[Database]:
    return closing(Database(f"sqlite:///{path}"))


@contextmanager
def _snapshot(db: Database) -> Iterator[Connection]:
    """Sees one moment, while writers go on."""
    with db.dialect.engine.connect() as connection:
        if not isinstance(db.dialect, SQLite):
            connection.execution_options(isolation_level="REPEATABLE READ")
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        db.dialect.begin(connection, write=False)
        yield connection


def _tables(connection: Connection) -> MetaData:
    """As they are, which may not be as this release defines them."""
    (found := MetaData()).reflect(connection)
    for column in (column for table in found.tables.values() for column in table.columns):
        if isinstance(column.type, JSON):
            column.type.none_as_null = bool(column.nullable)
    return found


def _fill(source: Connection, target: Connection) -> int:
    """Gives an empty target the source's schema and rows."""
    if (revision := schema.stored_revision(source)) is None:
        raise Refusal("db.empty")
    schema.require_known(revision)
    return _fill_at(revision, source, target)


def _fill_at(revision: str, source: Connection, target: Connection) -> int:
    """Leaves behind the tables and columns that `revision` does not have."""
    schema.upgrade(target, revision)
    originals, copied = _tables(source).tables, 0
    for table in _tables(target).sorted_tables:
        if table.name == VERSION_TABLE:
            continue
        original = originals[table.name]
        columns = [original.columns[column.name] for column in table.columns]
        rows = select(*columns).order_by(*original.primary_key)
        for batch in source.execute(rows.execution_options(yield_per=BATCH)).partitions():
            target.execute(insert(table), [row._asdict() for row in batch])
            copied += len(batch)
        if (
            target.dialect.name == "postgresql"
            and (serial := table.autoincrement_column) is not None
        ):
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.nullif(func.max(serial), 0))))
    return copied


def copy(db: Database, target: Database) -> int:
    """All or nothing. Gives the number of rows."""
    schema.known_revision(target)
    with _snapshot(db) as source, schema.altering(target) as connection:
        existing = _tables(connection)
        data = (table for table in existing.sorted_tables if table.name != VERSION_TABLE)
        if any(connection.execute(select(table).limit(1)).first() for table in data):
            raise Refusal("db.target_filled")
        existing.drop_all(connection)
        return _fill(source, connection)


def _clone(original: Path, clone: Path) -> None:
    """With what is in its write-ahead log, and as one file."""
    with closing(sqlite3.connect(original)) as source, closing(sqlite3.connect(clone)) as target:
        source.backup(target)
        target.execute("PRAGMA journal_mode=DELETE")


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        (draft := Path(folder, "draft.db")).touch(0o600)
        yield draft


def back_up(db: Database, path: Path) -> None:
    if path.exists():
        raise Refusal("db.exists", path=path)
    if schema.known_revision(db) is None:
        raise Refusal("db.empty")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _draft_beside(path) as draft:
            if isinstance(db.dialect, SQLite):
                _clone(db.dialect.path, draft)
            else:
                with _opened(draft) as file:
                    copy(db, file)
            draft.replace(path)
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise Refusal("db.cannot_back_up", path=path, cause=error) from None


def _checked_clone(backup: Path, clone: Path) -> None:
    try:
        if not backup.is_file():
            raise FileNotFoundError
        _clone(backup, clone)
        with closing(sqlite3.connect(clone)) as file:
            (verdict,) = file.execute("PRAGMA quick_check").fetchone()
            (revision,) = file.execute(f"SELECT version_num FROM {VERSION_TABLE}").fetchone()
    except (OSError, sqlite3.Error, TypeError):
        verdict = "unreadable"
    if verdict != "ok":
        raise Refusal("db.not_a_backup", path=backup)
    schema.require_known(revision)


def restore(db: Database, backup: Path, aside: Path) -> None:
    """For a database that nothing is using. What it replaces is kept at `aside`, if it can be."""
    aside.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _draft_beside(db.dialect.path if isinstance(db.dialect, SQLite) else aside) as draft:
        _checked_clone(backup, draft)
        if isinstance(db.dialect, SQLite):
            db.dialect.engine.dispose()
            _swap(db.dialect.path, draft, aside)
        else:
            _reload(db, draft, aside)


def step_back(db: Database, aside: Path) -> None:
    """Puts a newer release's rows into this release's schema, if they still fit it."""
    aside.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _draft_beside(aside) as draft:
        try:
            with _opened(draft) as file, _snapshot(db) as source, schema.altering(file) as target:
                _fill_at(schema.revisions()[-1], source, target)
        except (KeyError, IntegrityError) as error:
            cause = error.orig if isinstance(error, IntegrityError) else error
            raise Refusal("db.no_way_back", cause=cause) from None
        restore(db, draft, aside)


def _swap(path: Path, draft: Path, aside: Path) -> None:
    """By files, as the database may be too damaged to open."""
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            shutil.copy(f"{path}{suffix}", f"{aside}{suffix}")
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    with suppress(AttributeError, PermissionError):  # Root may restore for the bot's account.
        os.chown(draft, (status := path.parent.stat()).st_uid, status.st_gid)
    draft.replace(path)


def _reload(db: Database, draft: Path, aside: Path) -> None:
    try:
        back_up(db, aside)
    except Refusal as refusal:
        # This release cannot copy a schema that it does not know, which a rollback replaces.
        if refusal.key not in ("db.newer", "db.empty"):
            raise
    with _opened(draft) as file, _snapshot(file) as source, schema.altering(db) as target:
        _tables(target).drop_all(target)
        _fill(source, target)
