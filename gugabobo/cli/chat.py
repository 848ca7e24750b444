from gugabobo import app
from gugabobo.chat import local
from gugabobo.cli.support import command, say
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services


@command
async def chat(services: Services, message: str) -> None:
    job = await app.run_here(services, await local.submit(services, OPERATOR, message), ["chat"])
    say((job.result or {}).get("reply", ""))
