"""An owner names the item, in chat or in the terminal, so there is nothing to look for."""

from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.sources import Plans, Source


class Owner(Source[None]):
    async def find(self, search: Search, config: None) -> Plans:
        return
        yield


SOURCE = Owner()
