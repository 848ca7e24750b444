"""Brings a database up to this release's schema."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from sqlalchemy import Connection, MetaData, inspect, text
from sqlalchemy.exc import DBAPIError

from gugabobo.db.base import Base
from gugabobo.db.dialects import SQLite
from gugabobo.db.engine import Database
from gugabobo.errors import Refusal

MIGRATIONS = Path(__file__).parent / "migrations"
NO_PRIVILEGE = "42501"


def revisions() -> list[str]:
    """Oldest first. A file is named for its revision, so that a usual start needs no Alembic."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def metadata() -> MetaData:
    """The tables of every package."""
    package = MIGRATIONS.parent.parent
    for path in sorted(package.rglob("tables.py")):
        import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    return Base.metadata


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def require_known(stored: str | None) -> None:
    if stored is not None and stored not in revisions():
        raise Refusal("db.newer", stored=stored, known=revisions()[-1])


def known_revision(db: Database) -> str | None:
    """None for an empty database. Refuses one that this release cannot use."""
    try:
        with db.transaction(write=False) as tx:
            stored = stored_revision(tx.connection())
            others = [] if stored else inspect(tx.connection()).get_table_names()
            # Another process may have made the whole schema between those two looks.
            if others and "alembic_version" not in others:
                raise Refusal("db.not_ours", tables=", ".join(others[:5]))
            # Only a new one: a database in use may serve its owner well without either.
            if stored is None:
                db.dialect.require_any_text(tx.connection())
                db.dialect.require_creating(tx.connection())
    except DBAPIError as error:
        raise Refusal("db.unusable", cause=str(error.orig).strip()) from None
    require_known(stored)
    return stored


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


@contextmanager
def altering(db: Database) -> Iterator[Connection]:
    """One write transaction in which tables may be rebuilt."""
    with db.dialect.engine.connect() as connection:
        try:
            if isinstance(db.dialect, SQLite):
                # SQLite alters a table by dropping it, which would cascade to its children's rows.
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            else:
                connection.exec_driver_sql("SET idle_in_transaction_session_timeout = 0")
            db.dialect.begin(connection, write=True)
            yield connection
            connection.commit()
        except DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) == NO_PRIVILEGE:
                raise Refusal("db.unusable", cause=str(error.orig).strip()) from None
            raise
        finally:
            connection.invalidate()


def migrate(db: Database, back_up: Callable[[], object] = lambda: None) -> None:
    """`back_up` is called first if there is data that a migration is about to change."""
    if (stored := known_revision(db)) == revisions()[-1]:
        return
    if stored is not None:
        back_up()
    with altering(db) as connection:
        upgrade(connection)
