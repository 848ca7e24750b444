"""Logging, with secrets masked in messages and tracebacks alike."""

import logging
from collections.abc import Callable


class Masking(logging.Formatter):
    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))


def configure(redact: Callable[[str], str], level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Masking(redact))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("gugabobo").setLevel(level)
