from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.messaging import Inbound
from gugabobo.people import Role


@dataclass(frozen=True)
class Command:
    """`run(exchange, **groups)` ends with `exchange.finish` or `exchange.reply`, or refuses."""

    phrase: Phrase
    run: Callable[..., Awaitable[None]]
    role: Role = Role.USER
    help: str | None = None
    """The catalogue entry that `/help` shows for it."""
    when: Callable[[Tx, Inbound], bool] = lambda _tx, _message: True
    """Otherwise the words are ordinary chat."""
    holds_merges: bool = False
    """No merge goes ahead between an owner's sending it and its being carried out."""
    chat_for_others: bool = False
    """From someone without the role, the words are ordinary chat and get no refusal."""
