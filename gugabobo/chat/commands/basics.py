from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.people import Role, access
from gugabobo.tasks import feedback


async def greet(exchange: Exchange) -> None:
    await exchange.reply(exchange.services.text("chat.greeting"))


async def identify(exchange: Exchange) -> None:
    about = {"account": exchange.actor.label, "role": exchange.actor.role}
    await exchange.reply(
        exchange.services.text("chat.you_are", conversation=exchange.conversation, **about)
    )


async def record_feedback(exchange: Exchange, content: str = "") -> None:
    def record(tx: Tx) -> str:
        number = feedback.add(tx, exchange.actor, exchange.message.with_links(content)).id
        return exchange.services.text("chat.feedback_recorded", id=number)

    await exchange.finish(record)


async def set_access(exchange: Exchange, subject: str = "", role: str = "") -> None:
    services, settings = exchange.services, exchange.services.settings

    def change(tx: Tx) -> str:
        rule = access.set_role(tx, settings, exchange.actor, subject, role)
        return services.text("people.role_set", subject=rule.subject, role=rule.role)

    await exchange.finish(change if subject else lambda _tx: services.text("chat.help_access"))


COMMANDS = [
    Command(Phrase(r"/start(?:\s.*)?"), greet),
    Command(Phrase("/whoami"), identify, help="chat.help_whoami"),
    Command(
        Phrase(r"(?:反馈\s*:|/feedback(?:[\s:]|$))(?P<content>.*)"),
        record_feedback,
        Role.TRUSTED,
        "chat.help_feedback",
    ),
    Command(
        Phrase(r"/access(?:\s+(?P<subject>\S+)(?:\s+(?P<role>\w+))?)?"),
        set_access,
        Role.OWNER,
        "chat.help_access",
    ),
]
