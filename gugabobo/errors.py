"""Errors, typed by what the caller should do about them."""

from gugabobo.locales import Catalog


class Refusal(Exception):
    """A request that trying again will not mend. It names a catalogue entry that gives the cause.

    Chat answers with it, the CLI prints it, HTTP returns it, and a job that raises it fails.
    """

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values

    def render(self, text: Catalog) -> str:
        return text(self.key, **self.values)

    def __str__(self) -> str:
        return self.render(Catalog("en"))


class NotFound(Refusal):
    """The named thing does not exist."""


class Forbidden(Refusal):
    """The actor's role does not allow it."""


class Later(Exception):
    """A service asked us to wait. A job that raises it runs again then, at no cost in attempts."""

    def __init__(self, seconds: float, reason: str) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Outage(Exception):
    """Something that we depend on is away. Work that nothing else would bring back waits for it."""

    service: str | None = None
    """What is away. None for a kind that is not worth the wait."""


def cause_of(error: Exception, text: Catalog) -> str:
    """In the reader's language, where the error has a catalogue entry."""
    return error.render(text) if isinstance(error, Refusal) else str(error)
