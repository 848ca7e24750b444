"""A code is made by the job that sends it, so that neither the outbox nor a job holds it."""

from gugabobo.chat.linking import codes, links
from gugabobo.db import Tx
from gugabobo.jobs import Job, JobKind, enqueue
from gugabobo.messaging import Address, Outbound, outbox
from gugabobo.services import Services

SEND_CODE = JobKind("link.send_code")


def request_code(tx: Tx, to: Address) -> None:
    kind = JobKind(SEND_CODE.name, outbox.queue_of(to.platform))
    enqueue(tx, kind, to.model_dump(), lane=outbox.lane_of(to))


async def send_code(services: Services, job: Job) -> None:
    """Another attempt sends a new code, which replaces the one that may have been lost."""
    to, code = Address.model_validate(job.args), codes.new()
    if not (channel := services.channels[to.platform]).replies:
        return
    await job.save(links.issue, to.platform, to.chat_id, codes.digest(code))
    for part in await channel.split(to, Outbound(text=services.text("link.code", code=code))):
        await channel.send(to, part)
