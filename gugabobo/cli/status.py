from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, show
from gugabobo.ops import status as state
from gugabobo.services import Services


@command
async def status(services: Services, as_json: AsJson = False) -> None:
    channels = {"channels": ", ".join(services.channels)}
    found = await services.db.read(state.status, services.settings) | channels
    show(services, found, list(found), as_json)
