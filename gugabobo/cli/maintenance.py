from gugabobo.cli.support import command
from gugabobo.cli.terminal import say
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.tasks.projects import control


@command
async def pause(services: Services) -> None:
    say(await services.db.write(control.set_paused, services, OPERATOR, paused=True))


@command
async def resume(services: Services) -> None:
    say(await services.db.write(control.set_paused, services, OPERATOR, paused=False))
