from gugabobo.cli.support import AsJson, command, show
from gugabobo.ops import status as state
from gugabobo.services import Services


@command
async def status(services: Services, as_json: AsJson = False) -> None:
    channels = {"channels": ", ".join(services.channels)}
    show(services, await services.db.read(state.status, services.settings) | channels, as_json)
