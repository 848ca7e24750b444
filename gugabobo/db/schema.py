"""Brings a database up to this release's schema."""

from importlib import import_module
from pathlib import Path

from sqlalchemy import MetaData, inspect, text

from gugabobo.db.base import Base
from gugabobo.db.engine import Database, Tx
from gugabobo.errors import Refusal

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions() -> list[str]:
    """Oldest first. A file is named for its revision, so that a usual start needs no Alembic."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def metadata() -> MetaData:
    """The tables of every package."""
    package = MIGRATIONS.parent.parent
    for path in sorted(package.rglob("tables.py")):
        import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    return Base.metadata


def stored_revision(tx: Tx) -> str | None:
    if not inspect(tx.connection()).has_table("alembic_version"):
        return None
    revision: str | None = tx.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def migrate(db: Database) -> None:
    with db.transaction(write=False) as tx:
        stored = stored_revision(tx)
    if stored == revisions()[-1]:
        return
    if stored is not None and stored not in revisions():
        raise Refusal("db.newer", stored=stored, known=revisions()[-1])

    from alembic import command
    from alembic.config import Config

    with db.transaction() as tx:
        config = Config(attributes={"connection": tx.connection()})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
