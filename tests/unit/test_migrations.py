from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from gugabobo.db import schema


def test_the_migrations_build_the_tables_that_the_code_declares(db):
    with db.dialect.engine.connect() as connection:
        differences = compare_metadata(MigrationContext.configure(connection), schema.metadata())
    assert not differences, "run `python -m scripts.migration what_it_does`"


def test_they_keep_what_alembic_does_not_compare():
    """Partial indexes, ids that are never reused, and tables without a rowid."""

    def built_by(build):
        with create_engine("sqlite://").begin() as connection:
            build(connection)
            rows = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE sql > ''")
            options = ("AUTOINCREMENT", "WITHOUT ROWID")
            found = {n: (s.partition(" WHERE ")[2], [o in s for o in options]) for n, s in rows}
        found.pop("alembic_version", None)
        return found

    assert built_by(schema.upgrade) == built_by(schema.metadata().create_all)
