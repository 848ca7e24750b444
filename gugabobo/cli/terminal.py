"""What commands print, for people or as JSON, and what they ask."""

import json
import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any
from unicodedata import normalize

import typer

from gugabobo.db import Base
from gugabobo.locales import Catalog, terms
from gugabobo.services import Services

AsJson = Annotated[bool, typer.Option("--json")]
Limit = Annotated[int, typer.Option(min=1, max=100_000)]
Record = Base | Mapping[str, Any]
LONGEST_CELL = 80
YES, NO = ("y", "yes", "是", "是的"), ("", "n", "no", "否", "不", "不是")
# Text from outside must not be able to move the cursor or retitle the window.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10}, "\ufffd") | {13: ""}


@contextmanager
def interruptible() -> Iterator[None]:
    """For a prompt, which blocks the loop: the loop's own handler would swallow Ctrl-C."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def confirm(text: Catalog, question: str) -> None:
    """Returns only on a yes."""
    while True:
        with interruptible():
            typed = typer.prompt(f"{question.translate(_CONTROLS)} [y/N]", "", show_default=False)
        answer = normalize("NFKC", typed).strip().lower()
        if answer in YES:
            return
        if answer in NO:
            raise typer.Abort
        say(text("cli.yes_or_no"))


def say(text: str) -> None:
    typer.echo(text.translate(_CONTROLS))


def warn(text: str) -> None:
    typer.echo(text.translate(_CONTROLS), err=True)


def print_json(value: object) -> None:
    def plain(item: object) -> object:
        if isinstance(item, Base):
            return item.as_dict()
        return item.isoformat() if isinstance(item, datetime) else str(item)

    typer.echo(json.dumps(value, default=plain, ensure_ascii=False, indent=2))


def cells(services: Services, record: Record, fields: Iterable[str]) -> Iterator[str]:
    """Those fields' values, as people read them."""
    stored = record.as_dict() if isinstance(record, Base) else record
    for name in fields:
        if isinstance(value := stored[name], datetime):
            yield f"{value.astimezone(services.settings.timezone):%Y-%m-%d %H:%M}"
        else:
            yield terms.value(services.text, name, value)


def show(services: Services, record: Record, fields: Sequence[str], as_json: bool) -> None:
    """JSON has every field; the text has those of `fields` that hold something."""
    if as_json:
        return print_json(record)
    for name, value in zip(fields, cells(services, record, fields), strict=True):
        if value:
            say(services.text("cli.labelled", label=terms.label(services.text, name), value=value))
    return None


def show_list(
    services: Services, records: Sequence[Record], columns: Sequence[str], as_json: bool
) -> None:
    """JSON has every field; the table has `columns`."""
    if as_json:
        return print_json(records)
    if not records:
        return say(services.text("cli.nothing"))
    from rich.cells import cell_len, set_cell_size

    rows = [[terms.label(services.text, name) for name in columns]]
    for record in records:
        rows.append([" ".join(cell.split()) for cell in cells(services, record, columns)])
    widths = [min(max(map(cell_len, column)), LONGEST_CELL) for column in zip(*rows, strict=True)]
    for row in rows:
        fitted = (
            set_cell_size(cell, width)
            if cell_len(cell) <= width
            else set_cell_size(cell, width - 1) + "…"
            for cell, width in zip(row, widths, strict=True)
        )
        say("  ".join(fitted).rstrip())
    return None
