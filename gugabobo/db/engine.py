"""A transaction is a plain function of a `Tx`, so none can span a network call.

Write transactions run one at a time, on either database and across processes. Reading a row and
then writing on the strength of it is therefore safe, and ids follow the order of commits.

Writes that wait for each other share one commit, and so one flush to disk. Each still holds or
fails alone, and none is reported before that commit.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection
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
MOST_A_COMMIT = 32
LONGEST_SHARING_SECONDS = 0.05
"""After this, no more writes join a commit."""


class DatabaseAway(Outage):
    """It is down, locked or full. If that came during the commit, the commit may have held."""

    service = "database"


class Tx(Session):
    """Rows that it loads stay readable after it ends."""

    root_job: int | None = None
    """The job that the running job descends from. Jobs enqueued here inherit it."""

    def __init__(self, connection: Connection, now: datetime) -> None:
        super().__init__(connection, expire_on_commit=False, join_transaction_mode="rollback_only")
        self._connection = connection
        self.now = now
        """The database's time at the start."""
        self.signals: set[str] = set()
        """What listeners are told after the commit: the names of queues with new work."""

    def connection(self, *_: Any, **__: Any) -> Connection:
        """Most statements go straight to it, and then the session has nothing to begin or end."""
        return self._connection

    def finish(self) -> None:
        """Writes what the session holds. The commit itself is the connection's."""
        if self.in_transaction():
            self.commit()

    def insert(self, row: Row) -> Row:
        """Add a row and give it its id."""
        self.add(row)
        self.flush()
        return row

    def require(self, table: type[Row], key: int | str) -> Row:
        too_large = isinstance(key, int) and key.bit_length() > 63
        if too_large or (row := self.get(table, key)) is None:
            raise NotFound("db.not_found", id=key)
        return row


def database_url(settings: Settings) -> str:
    default = f"sqlite:///{settings.data_dir.absolute() / 'gugabobo.db'}"
    return settings.database_url.get_secret_value() or default


Write = tuple[Callable[[Tx], Any], Future[Any]]


class Database:
    def __init__(self, url: str) -> None:
        self.dialect = dialect_for(url)
        self.listeners: list[Callable[[set[str]], None]] = []
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._readers = ThreadPoolExecutor(READERS, "db-read")
        self._waiting: deque[Write] = deque()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Tx]:
        """Blocks. On the event loop, use `write` and `read`."""
        with self.dialect.engine.connect() as connection:
            with Tx(connection, self.dialect.begin(connection, write=write)) as tx:
                yield tx
                if write:
                    tx.finish()
            if tx.signals:
                self.dialect.announce(connection)
            if write:
                connection.commit()
        if tx.signals:
            for listener in self.listeners:
                listener(tx.signals)

    async def write(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        outcome: Future[T] = Future()
        self._waiting.append((lambda tx: work(tx, *args, **kwargs), outcome))
        self._writer.submit(self._write_waiting)
        return await asyncio.wrap_future(outcome)

    async def read(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self._outages(), self.transaction(write=False) as tx:
                return work(tx, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if self.dialect.is_away(error):
                raise DatabaseAway(" ".join(str(error.orig).split())) from error
            raise

    def _next_write(self) -> Write | None:
        while self._waiting:
            if (write := self._waiting.popleft())[1].set_running_or_notify_cancel():
                return write
        return None

    def _write_waiting(self) -> None:
        if not (first := self._next_write()):
            return
        work, outcome = first
        reports: dict[Future[Any], Callable[[], None]] = {outcome: lambda: None}
        try:
            with self._outages(), self.transaction() as tx:
                reports[outcome] = partial(outcome.set_result, work(tx))
                if self._waiting:
                    tx.finish()
                    self._share_commit(tx, reports)
        except BaseException as error:
            reports = {each: partial(each.set_exception, error) for each in reports}
        for report in reports.values():
            report()

    def _share_commit(self, first: Tx, reports: dict[Future[Any], Callable[[], None]]) -> None:
        """Runs each waiting write in a savepoint, and notes what its caller is to be told."""
        connection, deadline = first.connection(), time.monotonic() + LONGEST_SHARING_SECONDS
        connection.exec_driver_sql("SAVEPOINT shared")
        while len(reports) < MOST_A_COMMIT and time.monotonic() < deadline:
            if not (write := self._next_write()):
                return
            work, outcome = write
            reports[outcome] = lambda: None
            try:
                with (
                    self._outages(),
                    connection.begin_nested(),
                    Tx(connection, self.dialect.now(connection)) as tx,
                ):
                    value = work(tx)
                    tx.finish()
            except DatabaseAway:
                raise
            except Exception as error:
                reports[outcome] = partial(outcome.set_exception, error)
                # SQLite answers some faults by undoing everything. Then this raises, for all.
                connection.exec_driver_sql("RELEASE SAVEPOINT shared")
                return
            reports[outcome] = partial(outcome.set_result, value)
            first.signals |= tx.signals

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self.dialect.engine.dispose()
