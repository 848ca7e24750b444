"""An owner names the item, in chat or in the terminal, so there is nothing to look for."""

from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.sources import Plans, Source


class Owner(Source[None]):
    async def find(self, look: Look, config: None) -> Plans:
        return
        yield


SOURCE = Owner()
