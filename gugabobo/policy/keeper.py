"""Follows the policy's folder or stored copy, and holds on to the last good one."""

import hashlib
import threading
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping
from datetime import UTC
from pathlib import Path

from sqlalchemy import select

from gugabobo.config.policy import Policy, files
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.plumbing import from_home
from gugabobo.policy.tables import PolicyCopy
from gugabobo.services import Services

GITHUB = "github:"
FRESH_SECONDS = 1
Files = Mapping[str, bytes]


def load(services: Services, contents: Files, revision: str) -> Policy:
    from gugabobo.config.policy import loader

    return loader.load(contents, services.text, check_schedule, revision)


def check_schedule(line: str) -> None:
    from gugabobo.jobs.cron import cron_trigger

    cron_trigger(line, UTC)


def read_folder(source: str) -> tuple[Files, str]:
    """The files, and a hash of them."""
    folder, digest = Path(from_home(source)), hashlib.sha256()
    try:
        contents = {path: (folder / path).read_bytes() for path in sorted(files.listing(folder))}
    except OSError as error:
        raise Refusal("policy.unreadable", cause=error) from None
    for path, content in contents.items():
        digest.update(f"{path}\0{len(content)}\0".encode(errors="replace") + content)
    return contents, digest.hexdigest()[:12]


def stored_revision(tx: Tx, source: str) -> str | None:
    return tx.scalar(select(PolicyCopy.revision).filter_by(source=source))


def store(tx: Tx, source: str, contents: Files, revision: str) -> None:
    encoded = {path: b64encode(content).decode() for path, content in contents.items()}
    tx.merge(PolicyCopy(source=source, revision=revision, files=encoded, saved_at=tx.now))


class Keeper:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._source = ""
        self._policy: Policy | None = Policy()
        self._fault = Refusal("policy.not_synced")
        self._listing: object = None
        self._fresh_until = 0.0
        self._lock = threading.Lock()

    def current(self) -> Policy:
        # Transactions ask too, from their own threads.
        with self._lock:
            return self._current()

    def _current(self) -> Policy:
        source = self._services.settings.policy
        if source != self._source:
            self._source, self._listing, self._fresh_until = source, None, 0
            self._policy, self._fault = None if source else Policy(), Refusal("policy.not_synced")
        if source and time.monotonic() >= self._fresh_until:
            self._refresh()
            self._fresh_until = time.monotonic() + FRESH_SECONDS
        if self._policy is None:
            raise self._fault.with_traceback(None)
        return self._policy

    def expire(self) -> None:
        self._fresh_until = 0

    def _refresh(self) -> None:
        if self._source.startswith(GITHUB):
            return self._use_copy()
        try:
            if (listing := files.listing(Path(from_home(self._source)))) != self._listing:
                contents, revision = read_folder(self._source)
                # Only now: a file can become readable with no change to its size or time.
                self._listing = listing
                self._policy = load(self._services, contents, revision)
        except Refusal as refusal:
            self._fault = refusal
        except OSError as error:
            self._fault = Refusal("policy.unreadable", cause=error)
        return None if self._policy else self._use_copy()

    def _use_copy(self) -> None:
        with self._services.db.transaction(write=False) as tx:
            held = self._policy and self._policy.revision
            if stored_revision(tx, self._source) in (None, held):
                return
            copy = tx.require(PolicyCopy, self._source)
        contents = {path: b64decode(content) for path, content in copy.files.items()}
        self._policy = load(self._services, contents, copy.revision)
