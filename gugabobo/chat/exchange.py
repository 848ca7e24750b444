"""One message and its answer, as commands and tools see it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime

from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.messaging import Channel, Inbound, Outbound, outbox
from gugabobo.people import Actor, Role
from gugabobo.services import Services

Reply = Outbound | str | None


@dataclass
class Exchange:
    services: Services
    job: Job
    message: Inbound
    actor: Actor
    conversation: str
    received_at: datetime
    effects: dict[Hashable, Callable[[Tx], None]] = field(default_factory=dict)
    """What tools have asked for. It commits with the answer, so a retried turn repeats nothing."""
    stand_ins: dict[str, str] = field(default_factory=dict)
    """Words that this chat must not be shown, and what a reply says in their place."""

    @property
    def channel(self) -> Channel | None:
        """None for the terminal and the dashboard, which read the answer from the job."""
        return self.services.channels.get(self.message.address.platform)

    def others_of_kind(self, key: tuple[Hashable, ...]) -> int:
        """How many other effects have a key that begins as this one does."""
        return sum(isinstance(k, tuple) and k[0] == key[0] and k != key for k in self.effects)

    @property
    def may_hear_causes(self) -> bool:
        """A provider's words can name accounts and addresses."""
        return self.actor.may(Role.OWNER) and not self.message.address.is_group

    @property
    def how_to_reply(self) -> str:
        """Ends a message that asks for an answer, which a group's bot hears only if addressed."""
        in_group = self.message.address.is_group
        return "\n" + self.services.text("chat.reply_in_group") if in_group else ""

    def require_private(self) -> None:
        if self.message.address.is_group:
            raise Refusal("approvals.private_only")

    async def finish(self, work: Callable[[Tx], Reply]) -> None:
        """Do `work`, queue the reply that it returns and end the job, in one transaction."""

        def commit(tx: Tx) -> None:
            self.job.result = None
            self.send(tx, work(tx))
            for effect in self.effects.values():
                effect(tx)

        await self.job.commit(commit)

    async def reply(self, reply: Reply) -> None:
        await self.finish(lambda _tx: reply)

    def send(self, tx: Tx, reply: Reply) -> None:
        if reply is None:
            return
        outbound = Outbound(text=reply) if isinstance(reply, str) else reply
        where, words = self.message.address, outbound.text
        for private, stand_in in self.stand_ins.items():
            words = words.replace(private, stand_in)
        changes = {"text": self.services.redact(words)}
        if where.is_group:
            changes["reply_to"] = self.message.message_id
        if self.actor.person_id is None:
            earlier = [self.job.result["reply"]] if self.job.result else []
            attached = [outbound.document.text] if outbound.document else []
            self.job.result = {"reply": "\n\n".join([*earlier, changes["text"], *attached])}
        else:
            outbox.send(tx, where, outbound.model_copy(update=changes))
