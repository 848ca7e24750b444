"""An ordinary turn: gather the context, ask the agent, then store and send in one commit."""

import logging

from gugabobo import llm
from gugabobo.chat import guidance
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.memory import context, history
from gugabobo.db import Tx
from gugabobo.llm.usage import ModelRefusal
from gugabobo.messaging import Outbound
from gugabobo.people import Role
from gugabobo.spend import Charge, Spending

log = logging.getLogger(__name__)


async def converse(exchange: Exchange) -> None:
    services, message, actor = exchange.services, exchange.message, exchange.actor
    settings = services.settings
    said = f"{message.user_name}: {message.text}" if message.address.is_group else message.text
    past = await context.gather(services, exchange.conversation, message.text)
    instructions = "\n\n".join(guidance.read(settings, name) for name in guidance.FILES)
    charge = Charge("chat", guest=not actor.may(Role.OWNER), person_id=actor.person_id)
    try:
        llm.chat_endpoint(settings)
        await llm.load()
        from gugabobo.chat.agent import respond

        prompt = f"{past.recalled}\n{said}".strip()
        meter = Spending(services.db, settings, charge)
        text, wire = await respond(exchange, instructions, past.history, prompt, meter)
    except (llm.ModelError, ModelRefusal) as error:
        return await exchange.reply(_placeholder(exchange, error))

    def store(tx: Tx) -> Outbound:
        asked = [{"role": "user", "content": said}]
        turn = [
            history.Said("user", actor.platform, actor.user_id, message.user_name, said, asked),
            history.Said("assistant", actor.platform, "", "", text, wire),
        ]
        history.append(tx, settings, exchange.conversation, turn)
        return Outbound(text=text, markdown=True)

    return await exchange.finish(store)


def _placeholder(exchange: Exchange, error: Exception) -> str:
    text = exchange.services.text
    log.warning("The chat model failed: %s", error)
    if not exchange.actor.may(Role.OWNER):
        return text("chat.placeholder")
    cause = error.render(text) if isinstance(error, ModelRefusal) else error
    return text("chat.placeholder_with_cause", cause=cause)
