"""A transaction is a plain function of a `Tx`, so none can span a network call.

Write transactions run one at a time, on either database and across processes. Reading a row and
then writing on the strength of it is therefore safe, and ids follow the order of commits.
"""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from gugabobo.config import Settings
from gugabobo.db.base import Base
from gugabobo.db.dialects import dialect_for
from gugabobo.errors import NotFound, Outage

P = ParamSpec("P")
T = TypeVar("T")
Row = TypeVar("Row", bound=Base)
READERS = 4


class DatabaseAway(Outage):
    """It is down, locked or full. If that came during the commit, the commit may have held."""

    service = "database"


class Tx(Session):
    """Rows that it loads stay readable after it ends."""

    now: datetime
    """The database's time at the start."""
    signals: set[str]
    """What listeners are told after the commit: the names of queues with new work."""
    root_job: int | None = None
    """The job that the running job descends from. Jobs enqueued here inherit it."""

    def insert(self, row: Row) -> Row:
        """Add a row and give it its id."""
        self.add(row)
        self.flush()
        return row

    def require(self, table: type[Row], key: int | str) -> Row:
        too_large = isinstance(key, int) and key.bit_length() > 63
        if too_large or (row := self.get(table, key)) is None:
            raise NotFound("db.not_found", table=table.__tablename__, id=key)
        return row


def database_url(settings: Settings) -> str:
    default = f"sqlite:///{settings.data_dir.absolute() / 'gugabobo.db'}"
    return settings.database_url.get_secret_value() or default


class Database:
    def __init__(self, url: str) -> None:
        self.dialect = dialect_for(url)
        self.listeners: list[Callable[[set[str]], None]] = []
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._readers = ThreadPoolExecutor(READERS, "db-read")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Tx]:
        """Blocks. On the event loop, use `write` and `read`."""
        with Tx(self.dialect.engine, expire_on_commit=False) as tx:
            tx.signals = set()
            tx.now = self.dialect.begin(tx.connection(), write=write)
            yield tx
            if tx.signals:
                self.dialect.announce(tx.connection())
            if write:
                tx.commit()
        if tx.signals:
            for listener in self.listeners:
                listener(tx.signals)

    async def write(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(lambda tx: work(tx, *args, **kwargs), write=True)

    async def read(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(lambda tx: work(tx, *args, **kwargs), write=False)

    async def _run(self, work: Callable[[Tx], T], *, write: bool) -> T:
        def run() -> T:
            try:
                with self.transaction(write=write) as tx:
                    return work(tx)
            except DBAPIError as error:
                if self.dialect.is_away(error):
                    raise DatabaseAway(" ".join(str(error.orig).split())) from error
                raise

        threads = self._writer if write else self._readers
        return await asyncio.get_running_loop().run_in_executor(threads, run)

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self.dialect.engine.dispose()
