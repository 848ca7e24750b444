"""Answers one stored message: with a command if it is one, and otherwise with the agent."""

from gugabobo.chat import answer, commands
from gugabobo.chat.conversations import conversation_of
from gugabobo.chat.exchange import Exchange
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.messaging import Inbound
from gugabobo.people import Role
from gugabobo.people.accounts import actor_for
from gugabobo.services import Services


def _open(tx: Tx, services: Services, job: Job) -> Exchange:
    message = Inbound.model_validate(job.args["message"])
    actor = actor_for(tx, services.settings, message.address.platform, message.user_id)
    conversation = conversation_of(actor, message.address)
    return Exchange(services, job, message, actor, conversation, job.created_at)


async def take_turn(services: Services, job: Job) -> None:
    exchange = await services.db.read(_open, services, job)
    if exchange.actor.role == Role.BLOCKED:
        return
    try:
        if not await commands.run(exchange):
            await answer.converse(exchange)
    except Refusal as refusal:
        await exchange.reply(refusal.render(services.text))


async def apologise(services: Services, job: Job) -> None:
    """A turn that failed for good still gets an answer."""
    if not job.args["failure"]["cancelled"]:
        exchange = await services.db.read(_open, services, job)
        await exchange.reply(services.text("chat.turn_failed"))
