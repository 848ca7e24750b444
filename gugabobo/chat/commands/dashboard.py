"""The sign-in link. The job that sends it makes it, so neither the outbox nor a job holds it."""

from datetime import timedelta

from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.errors import Refusal
from gugabobo.jobs import Job, JobKind
from gugabobo.messaging import Address, outbox
from gugabobo.messaging.channel import send_unrecorded
from gugabobo.people import Role
from gugabobo.people.sessions import passes
from gugabobo.services import Services

SEND_LINK = JobKind("dashboard.send_link")


async def ask_for_link(exchange: Exchange) -> None:
    to = exchange.message.address
    if to.is_group or exchange.actor.person_id is None:
        raise Refusal("web.link_private_only")
    passes.require_token(exchange.services.settings)
    await exchange.finish(lambda tx: outbox.in_turn(tx, to, SEND_LINK, to.model_dump()))


async def send_link(services: Services, job: Job) -> None:
    to, settings = Address.model_validate(job.args), services.settings
    if not (channel := services.channels[to.platform]).replies:
        return
    secret = await job.save(passes.make_link, settings, to.platform, to.chat_id)
    # A browser keeps what follows `#` to itself, so no proxy logs it and no preview uses it up.
    url = f"{settings.address}/dashboard/sign-in#{secret}"
    words = services.text("web.link", url=url, minutes=passes.LINK_LASTS // timedelta(minutes=1))
    await send_unrecorded(channel, to, words)


COMMANDS = [
    Command(Phrase("/dashboard|/login|登录面板"), ask_for_link, Role.OWNER, "web.help_link")
]
