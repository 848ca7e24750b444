"""Answers one stored message: with a command if it is one, and otherwise with the agent."""

from collections.abc import Awaitable, Callable
from functools import partial

from gugabobo.chat import commands, intake
from gugabobo.chat.answer import Conversing
from gugabobo.chat.conversations import conversation_of
from gugabobo.chat.exchange import Exchange
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.messaging import Inbound
from gugabobo.people.accounts import actor_for
from gugabobo.services import Services

Step = Callable[[], Awaitable[None]]


def _open(tx: Tx, services: Services, job: Job) -> Exchange:
    message = Inbound.model_validate(job.args["message"])
    actor = actor_for(tx, services.settings, message.address.platform, message.user_id)
    conversation = conversation_of(actor, message.address)
    return Exchange(services, job, message, actor, conversation, job.created_at)


def _plan(tx: Tx, services: Services, job: Job) -> tuple[Exchange, Step]:
    exchange = _open(tx, services, job)
    if intake.is_blocked(tx, exchange.actor, exchange.message):
        return exchange, partial(exchange.reply, None)
    if len(exchange.message.full_text) > (most := services.settings.chat_max_chars):
        return exchange, partial(exchange.reply, services.text("chat.too_long", most=most))
    if found := commands.find(tx, services, exchange.message):
        return exchange, partial(commands.run, exchange, *found)
    return exchange, Conversing(tx, exchange).run


async def take_turn(services: Services, job: Job) -> None:
    exchange, step = await services.db.read(_plan, services, job)
    try:
        await step()
    except Refusal as refusal:
        await exchange.reply(refusal.render(services.text))


async def apologise(services: Services, job: Job) -> None:
    """A turn that failed for good still gets an answer."""
    if not job.args["failure"]["cancelled"]:
        exchange = await services.db.read(_open, services, job)
        await exchange.reply(services.text("chat.turn_failed"))
