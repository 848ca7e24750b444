"""How SQLite and PostgreSQL differ in connecting, locking, telling time and announcing work."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from gugabobo.db.base import host_time
from gugabobo.db.bell import Bell
from gugabobo.errors import Refusal

BUSY_SECONDS = 30
CONNECTIONS = 8


class Dialect(Protocol):
    engine: Engine

    def begin(self, connection: Connection, *, write: bool) -> datetime:
        """Start a transaction and give the database's time. Writers wait for each other."""

    def now(self, connection: Connection) -> datetime: ...

    def announce(self, connection: Connection) -> None:
        """Have `watch` report this transaction in other processes."""

    def watch(self, changed: Callable[[], None], stop: threading.Event) -> None:
        """Call `changed` whenever another process may have announced something. Blocks."""

    def is_away(self, error: DBAPIError) -> bool:
        """Whether the fault lies with the database or its host, and not with the statement."""

    def require_any_text(self, connection: Connection) -> None:
        """Refuse a database whose encoding lacks some characters."""

    def require_creating(self, connection: Connection) -> None:
        """Refuse a user who may not make tables."""


class SQLite:
    WATCH_SECONDS = 0.2

    def __init__(self, url: URL) -> None:
        self.path = Path(url.database or "")
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._bell = Bell(self.path.with_name(self.path.name + "-bell"))
        self.engine = create_engine(
            url,
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            pool_size=CONNECTIONS,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", self._configure)

    @staticmethod
    def _configure(connection: Any, _record: object) -> None:
        # FULL: an acknowledged event must outlive a power cut, not only a killed process.
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON"
        )

    def begin(self, connection: Connection, *, write: bool) -> datetime:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
        return host_time()

    def now(self, connection: Connection) -> datetime:
        return host_time()

    def announce(self, connection: Connection) -> None:
        # A watcher that hears this early still sees the commit: its claim waits for our lock.
        self._bell.ring()

    def watch(self, changed: Callable[[], None], stop: threading.Event) -> None:
        heard = None
        while not stop.wait(self.WATCH_SECONDS):
            if (rings := self._bell.listen()) != heard:
                heard = rings
                changed()

    def is_away(self, error: DBAPIError) -> bool:
        name = getattr(error.orig, "sqlite_errorname", "").removeprefix("SQLITE_")
        return name.partition("_")[0] in ("BUSY", "FULL", "IOERR", "CANTOPEN", "READONLY")

    def require_any_text(self, connection: Connection) -> None:
        pass

    def require_creating(self, connection: Connection) -> None:
        pass


class PostgreSQL:
    WRITER_LOCK = 0x6775_6761
    # Without these, a server that vanishes with no goodbye holds the only writer for hours.
    KEEPALIVE = {  # noqa: RUF012
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 4,
        "tcp_user_timeout": 30_000,
    }

    def __init__(self, url: URL) -> None:
        # A frozen process must not keep the writer's lock, so the server ends its session.
        options = f"-c idle_in_transaction_session_timeout=10s -c lock_timeout={BUSY_SECONDS}s"
        session = {"options": options, "client_encoding": "utf8", "connect_timeout": 10}
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"),
                connect_args=session | self.KEEPALIVE,
                pool_size=CONNECTIONS,
                pool_use_lifo=True,
                pool_pre_ping=True,
                hide_parameters=True,
            )
        except ImportError:
            raise Refusal("db.no_driver") from None
        event.listen(self.engine, "handle_error", self._explain)

    def _explain(self, context: ExceptionContext) -> None:
        untranslatable = getattr(context.original_exception, "sqlstate", None) == "22P05"
        if untranslatable and context.connection:
            self.require_any_text(context.connection)

    def begin(self, connection: Connection, *, write: bool) -> datetime:
        lock = f" FROM pg_advisory_xact_lock({self.WRITER_LOCK})" if write else ""
        now: datetime = connection.exec_driver_sql(f"SELECT clock_timestamp(){lock}").scalar_one()
        return now.astimezone(UTC)

    def now(self, connection: Connection) -> datetime:
        return self.begin(connection, write=False)

    def announce(self, connection: Connection) -> None:
        connection.exec_driver_sql("NOTIFY gugabobo")

    def watch(self, changed: Callable[[], None], stop: threading.Event) -> None:
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("LISTEN gugabobo")
            driver: Any = connection.connection.driver_connection
            try:
                changed()
                while not stop.is_set():
                    if list(driver.notifies(timeout=0.5, stop_after=1)):
                        changed()
            finally:
                connection.invalidate()

    def is_away(self, error: DBAPIError) -> bool:
        if (state := getattr(error.orig, "sqlstate", None)) is None:
            return isinstance(error, OperationalError)
        # Connections, a frozen session that was ended, resources, the lock's timeout, a shutdown,
        # and the server's own disk.
        return bool(state.startswith(("08", "25P03", "53", "55P03", "57P", "58")))

    def require_any_text(self, connection: Connection) -> None:
        driver: Any = connection.connection.driver_connection
        encoding = driver.info.parameter_status("server_encoding")
        # SQL_ASCII keeps whatever bytes it is given.
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise Refusal("db.narrow_encoding", encoding=encoding)

    def require_creating(self, connection: Connection) -> None:
        may, name, user = connection.exec_driver_sql(
            "SELECT has_schema_privilege(current_schema(), 'CREATE'),"
            " quote_ident(current_database()), quote_ident(current_user)"
        ).one()
        if not may:
            raise Refusal("db.may_not_create", name=name, user=user)


def dialect_for(address: str) -> Dialect:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise Refusal("db.bad_url") from None
    if url.get_backend_name() == "sqlite" and url.database:
        return SQLite(url)
    if url.get_backend_name() in ("postgresql", "postgres"):
        return PostgreSQL(url)
    raise Refusal("db.bad_url")
