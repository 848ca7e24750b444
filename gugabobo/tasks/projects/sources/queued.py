"""Items with the `queued` label, routed to an agent by their other labels."""

from gugabobo.tasks.projects.picking import items
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.sources import Plans, Source


class Queued(Source[None]):
    async def find(self, search: Search, config: None) -> Plans:
        rules = search.policy.rules
        agents = {None, *(agent.id for agent in search.policy.agents_for(search.name))}
        routes = [route for route in rules.routes if route.agent in agents]
        for issue in await search.repo.issues(labels=[rules.labels.queued], with_pulls=True):
            if not await items.is_free(search, issue):
                continue
            choices = search.choices(*[r for r in routes if issue.has_label(r.label)][:1])
            if plan := await items.labelled(
                search, issue, rules.labels.queued, (), choices=choices
            ):
                yield plan


SOURCE = Queued()
