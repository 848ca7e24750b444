from functools import partial

from gugabobo.chat.commands.command import Command
from gugabobo.chat.drafts import decisions
from gugabobo.chat.drafts.tables import DraftKind
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.people import Role

_NUMBER = r"(?:[\s:]*#?\s*(?P<number>[0-9]{1,18}))?"


def _listing(tx: Tx, exchange: Exchange) -> str:
    drafts = decisions.recent(tx, exchange.conversation)
    lines = (decisions.outcome(tx, exchange.services.settings, draft) for draft in drafts)
    return "\n".join(lines) or exchange.services.text("drafts.none")


async def show(exchange: Exchange) -> None:
    await exchange.finish(lambda tx: _listing(tx, exchange))


async def answer(exchange: Exchange, number: str = "", *, confirm: bool) -> None:
    def work(tx: Tx) -> str | None:
        services, actor = exchange.services, exchange.actor
        if not number:
            return f"{services.text('drafts.which')}\n{_listing(tx, exchange)}"
        draft = decisions.decide(
            tx, services.settings, actor, exchange.conversation, int(number), confirm=confirm
        )
        if confirm and draft.report_to and draft.kind == DraftKind.GUIDANCE:
            return None  # its outcome follows at once
        return decisions.outcome(tx, services.settings, draft)

    await exchange.finish(work)


COMMANDS = [
    Command(Phrase(rf"(?:确认发送|/send){_NUMBER}"), partial(answer, confirm=True), Role.OWNER),
    Command(Phrase(rf"(?:取消发送|/discard){_NUMBER}"), partial(answer, confirm=False), Role.OWNER),
    Command(Phrase("/drafts"), show, Role.OWNER, help="drafts.help"),
]
