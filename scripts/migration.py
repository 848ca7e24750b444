"""Drafts the next migration from the difference between the tables and the migrations so far.

python -m scripts.migration what_it_does
"""

import subprocess
import sys
import textwrap

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from sqlalchemy import Enum, create_engine
from sqlalchemy.types import TypeDecorator

from gugabobo.db import schema

TEMPLATE = '''\
"""{title}."""

import sqlalchemy as sa
from alembic import op

revision = "{revision}"
down_revision = {previous!r}
INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
{body}
'''


def _plain_type(kind, item, _context):
    """A migration must not change when our own types and enums do."""
    if kind != "type":
        return False
    if isinstance(item, Enum):
        return f"sa.String({item.length})"
    if isinstance(item, TypeDecorator):
        return f"sa.{item.impl_instance!r}"
    return "INTEGER" if item._variant_mapping else False


def draft(name):
    known = schema.revisions()
    with create_engine("sqlite://").begin() as connection:
        if known:
            schema.upgrade(connection)
        changes = produce_migrations(MigrationContext.configure(connection), schema.metadata())
    code = render_python_code(
        changes.upgrade_ops, render_item=_plain_type, render_as_batch=bool(known)
    )
    lines = [line for line in textwrap.dedent(f"    {code}").splitlines() if "# ###" not in line]
    revision = f"{len(known) + 1:04}"
    path = schema.MIGRATIONS / "versions" / f"{revision}_{name}.py"
    text = TEMPLATE.format(
        title=name.replace("_", " ").capitalize(),
        revision=revision,
        previous=known[-1] if known else None,
        body=textwrap.indent("\n".join(lines), "    "),
    )
    path.write_text(text, "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)
    return path


if __name__ == "__main__":
    print(draft(sys.argv[1]))
