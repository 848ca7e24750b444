"""A code is made by the job that sends it, so that neither the outbox nor a job holds it."""

from gugabobo.chat.linking import codes, links
from gugabobo.db import Tx
from gugabobo.jobs import Job, JobKind
from gugabobo.messaging import Address, outbox
from gugabobo.messaging.channel import send_unrecorded
from gugabobo.services import Services

SEND_CODE = JobKind("link.send_code")


def request_code(tx: Tx, to: Address) -> None:
    outbox.in_turn(tx, to, SEND_CODE, to.model_dump())


async def send_code(services: Services, job: Job) -> None:
    """Another attempt sends a new code, which replaces the one that may have been lost."""
    to, code = Address.model_validate(job.args), codes.new()
    if not (channel := services.channels[to.platform]).replies:
        return
    await job.save(links.issue, to.platform, to.chat_id, codes.digest(code))
    await send_unrecorded(channel, to, services.text("link.code", code=code))
