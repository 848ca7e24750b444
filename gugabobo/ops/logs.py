"""Logging, with secrets masked in messages and tracebacks alike."""

import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from logging.handlers import RotatingFileHandler
from operator import itemgetter
from pathlib import Path

from filelock import FileLock, Timeout

from gugabobo import fence
from gugabobo.config import Settings

MOST_BYTES = 10 << 20
FILES_KEPT = 5
MOST_OF_A_JOB = 200


class Masking(logging.Formatter):
    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))


class JsonLines(Masking):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": self._redact(record.getMessage()),
        }
        if (job_id := fence.job_id.get()) is not None:
            entry = {"job": job_id, **entry}
        if record.exc_info:
            entry["traceback"] = self._redact(self.formatException(record.exc_info))
        return json.dumps(entry, ensure_ascii=False)


def configure(redact: Callable[[str], str], level: int | str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Masking(redact))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("gugabobo").setLevel(level)


def folder(settings: Settings) -> Path:
    return settings.data_dir.absolute() / "logs"


def of_job(settings: Settings, job_id: int) -> str:
    """Its last entries, of those that have not been rotated away."""
    own = re.compile(rb'{"job": %d, .*}\n' % job_id)
    lines = (line for p in folder(settings).glob("*.jsonl") for line in own.findall(p.read_bytes()))
    entries: list[dict[str, str]] = []
    for line in lines:
        with suppress(ValueError):  # A crash may have cut it short.
            entries.append(json.loads(line))
    return "\n".join(
        f"{e['time']} {e['level']} {e['message']}\n{e.get('traceback', '')}".strip()
        for e in sorted(entries, key=itemgetter("time"))[-MOST_OF_A_JOB:]
    )


def _free_name(where: Path) -> tuple[Path, FileLock]:
    """Two processes cannot rotate one file, so each takes the first that nobody holds."""
    numbers = count(1)
    while True:
        path = where / f"gugabobo-{next(numbers)}.jsonl"
        with suppress(Timeout):
            (lock := FileLock(path.with_suffix(".lock"))).acquire(blocking=False)
            return path, lock


@contextmanager
def to_file(settings: Settings, redact: Callable[[str], str]) -> Iterator[None]:
    """For a long-lived process, which logs to its terminal too."""
    configure(redact, settings.log_level.upper())
    (where := folder(settings)).mkdir(mode=0o700, exist_ok=True)
    path, lock = _free_name(where)
    limits = (MOST_BYTES, FILES_KEPT - 1)
    with closing(RotatingFileHandler(path, "a", *limits, "utf-8", errors="replace")) as handler:
        handler.setFormatter(JsonLines(redact))
        logging.root.addHandler(handler)
        try:
            yield
        finally:
            logging.root.removeHandler(handler)
            lock.release()
