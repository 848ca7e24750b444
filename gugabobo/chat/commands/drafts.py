from functools import partial

from gugabobo.chat import addressing
from gugabobo.chat.commands.command import Command
from gugabobo.chat.drafts import decisions, performing
from gugabobo.chat.drafts.tables import DraftStatus
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.people import Role

_NUMBER = r"(?:[\s:]*+#?\s*+(?P<number>[0-9]{1,18}))?"


def _listing(tx: Tx, exchange: Exchange) -> str:
    drafts = decisions.recent(tx, exchange.conversation)
    lines = (decisions.outcome(tx, exchange.services.settings, draft) for draft in drafts)
    return "\n".join(lines) or exchange.services.text("drafts.none")


async def show(exchange: Exchange) -> None:
    await exchange.finish(lambda tx: _listing(tx, exchange))


async def ask_which(exchange: Exchange) -> None:
    which = exchange.services.text("drafts.which")
    await exchange.finish(lambda tx: f"{which}\n{_listing(tx, exchange)}")


async def answer(exchange: Exchange, number: str = "", *, confirm: bool) -> None:
    if not number and exchange.message.quote:
        quoted = await exchange.services.db.read(addressing.quoted_request, exchange.message)
        number = str(quoted.number) if quoted and quoted.is_draft else ""
    if not number:
        await ask_which(exchange)
        return

    def work(tx: Tx) -> str | None:
        services, actor = exchange.services, exchange.actor
        draft = decisions.decide(
            tx, services.settings, actor, exchange.conversation, int(number), confirm=confirm
        )
        performing.begin(tx, services, draft.approval_id)
        if draft.report_to and draft.status in (DraftStatus.DONE, DraftStatus.FAILED):
            return None  # its outcome has just been sent
        return decisions.outcome(tx, services.settings, draft)

    await exchange.finish(work)


COMMANDS = [
    Command(Phrase(rf"(?:确认发送|/send){_NUMBER}"), partial(answer, confirm=True), Role.OWNER),
    Command(Phrase(rf"(?:取消发送|/discard){_NUMBER}"), partial(answer, confirm=False), Role.OWNER),
    Command(Phrase("/drafts"), show, Role.OWNER, help="drafts.help"),
]
