"""Messages from the terminal and the dashboard, whose sender waits for the job's result."""

from typing import cast
from uuid import uuid4

from gugabobo.chat import intake
from gugabobo.messaging import Address, Inbound
from gugabobo.people import Actor
from gugabobo.services import Services


async def submit(services: Services, actor: Actor, text: str) -> int:
    message = Inbound(
        address=Address(platform=actor.platform, chat_id=actor.user_id),
        event_id=uuid4().hex,
        message_id="",
        user_id=actor.user_id,
        user_name=actor.user_id,
        text=text,
    )
    return cast(int, await services.db.write(intake.store, services, message))
