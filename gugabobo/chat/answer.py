"""An ordinary turn: read the messages, ask the agent, then store and send in one commit."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime

from gugabobo import llm
from gugabobo.chat import fragments, guards, guidance, intake
from gugabobo.chat.conversations import conversation_of
from gugabobo.chat.exchange import Exchange, Reply
from gugabobo.chat.memory import context, history
from gugabobo.chat.pictures import Pictures
from gugabobo.chat.progress import Progress
from gugabobo.chat.reading import Reading, together
from gugabobo.chat.reminders.zones import zone_of
from gugabobo.config.redaction import throughout
from gugabobo.config.zones import label
from gugabobo.db import Json, Tx
from gugabobo.messaging import Inbound, Outbound
from gugabobo.people import Role
from gugabobo.people.accounts import actor_for
from gugabobo.spend import BudgetSpent, Charge, Tab
from gugabobo.spend.ledger import day_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    text: str
    wire: list[Json]
    """What later turns are shown of it."""
    markdown: bool = False
    question: str | None = None
    """What later turns are shown in place of the messages."""


def _by_code(text: str, *, question: str | None = None) -> Answer:
    return Answer(text, [{"role": "assistant", "content": text}], question=question)


class Conversing:
    def __init__(self, tx: Tx, exchange: Exchange) -> None:
        """Reads all that it can in the turn's opening transaction."""
        services, actor = exchange.services, exchange.actor
        self.exchange = exchange
        self.settings = services.settings
        self.fragments = fragments.following(tx, exchange)
        self.messages: list[Inbound] = [exchange.message, *self.fragments.values()]
        self.zone = zone_of(tx, self.settings, actor.person_id)
        self.guest = not actor.may(Role.OWNER)
        charge = Charge("chat", guest=self.guest, person_id=actor.person_id)
        self.tab = Tab(tx, services.db, self.settings, charge)
        self.reading = Reading(exchange, self.tab)

    async def run(self) -> None:
        async with self.tab:
            try:
                async with Progress(self.exchange) as progress:
                    answer = await self._think(progress)
            except BudgetSpent:
                return await self.exchange.finish(self._decline)
            except (llm.ModelError, llm.ModelRefusal) as error:
                answer = self._placeholder(error)
            return await self.exchange.finish(lambda tx: self._store(tx, answer))

    async def _think(self, progress: Progress) -> Answer:
        exchange, services, reading = self.exchange, self.exchange.services, self.reading
        endpoint = llm.chat_endpoint(self.settings)
        self.tab.check()
        await llm.load()
        from gugabobo.chat.agent import respond

        for message in self.messages:
            await reading.add(message)
        if not reading.has_substance:
            return _by_code("\n".join(reading.problems))
        heard, pictures = together(reading.heard), services.shared(Pictures)
        past = await context.gather(services, exchange.conversation, heard.words, guest=self.guest)
        if reading.images:
            pictures.drop(exchange.conversation)
        text, wire = await respond(
            exchange,
            endpoint,
            self.tab,
            instructions=guidance.instructions(self.settings),
            history=pictures.restore(exchange.conversation, past.history),
            prompt="\n".join(filter(None, [self._situation(), past.recalled, heard.shown])),
            images=reading.images,
            on_text=progress.hear if progress.streams else None,
        )
        if reading.images:
            pictures.keep(exchange.conversation, heard.shown, reading.images)
        return Answer("\n\n".join([*reading.problems, text]), wire, markdown=True)

    def _situation(self) -> str:
        """It changes from turn to turn, so it goes in the last message and is not stored."""
        exchange = self.exchange
        where = exchange.message.address
        return exchange.services.text(
            "prompt.in_group" if where.is_group else "prompt.in_private",
            now=f"{datetime.now(self.zone):%Y-%m-%d %H:%M %A} ({label(self.zone)})",
            platform=where.platform,
            role=exchange.actor.role,
        )

    def _placeholder(self, error: llm.ModelError | llm.ModelRefusal) -> Answer:
        exchange, text = self.exchange, self.exchange.services.text
        log.warning("The chat model failed: %s", error)
        exchange.effects.clear()
        answer, cause = _by_code(text("chat.no_model")), str(error)
        if isinstance(error, llm.ModelRefusal):
            cause = error.render(text)
            if error.may_lie_in_the_prompt:
                # Replayed, a message that the provider rejects would spoil every turn after it.
                excuse = text("chat.image_rejected" if self.reading.images else "chat.no_model")
                answer = _by_code(excuse, question=text("prompt.left_out"))
        if exchange.may_hear_causes:
            return replace(answer, text=text("chat.with_cause", excuse=answer.text, cause=cause))
        return answer

    def _settle(self, tx: Tx) -> None:
        self.tab.pay(tx)
        fragments.settle(tx, self.fragments)

    def _decline(self, tx: Tx) -> Reply:
        self._settle(tx)
        exchange = self.exchange
        exchange.effects.clear()
        if exchange.actor.may(Role.OWNER):
            return exchange.services.text("chat.budget_spent_for_owner")
        occasion = f"{exchange.conversation}:{day_of(tx, self.settings)}"
        limit = guards.Limit("spend.budget_spent", occasion)
        guards.explain(tx, self.settings, exchange.message, limit)
        return None

    def _store(self, tx: Tx, answer: Answer) -> Reply:
        self._settle(tx)
        exchange, message = self.exchange, self.exchange.message
        # While the model worked, the speaker may have been blocked or linked to another account.
        actor = actor_for(tx, self.settings, exchange.actor.platform, exchange.actor.user_id)
        if intake.is_blocked(tx, actor, message):
            exchange.effects.clear()
            return None
        exchange.actor, exchange.conversation = actor, conversation_of(actor, message.address)
        redact = exchange.services.redact
        heard = together(self.reading.heard or [*map(self.reading.unopened, self.messages)])
        words, asked = heard.words, [{"role": "user", "content": answer.question or heard.shown}]
        replied = throughout(redact, answer.wire)
        turn = [
            history.Said("user", actor.platform, actor.user_id, message.user_name, words, asked),
            history.Said("assistant", actor.platform, "", "", redact(answer.text), replied),
        ]
        history.append(tx, self.settings, exchange.conversation, turn)
        return Outbound(text=answer.text, markdown=answer.markdown)
