"""Items with the `queued` label, routed to an agent by their other labels."""

from gugabobo.tasks.projects import items
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.sources import Plans, Source


class Queued(Source[None]):
    async def find(self, look: Look, config: None) -> Plans:
        rules = look.policy.rules
        agents = {None, *(agent.id for agent in look.policy.agents_for(look.name))}
        routes = [route for route in rules.routes if route.agent in agents]
        for issue in await look.repo.issues(labels=[rules.labels.queued], with_pulls=True):
            if not await items.is_free(look, issue):
                continue
            choices = look.choices(*[r for r in routes if issue.has_label(r.label)][:1])
            if plan := await items.labelled(look, issue, rules.labels.queued, (), choices=choices):
                yield plan


SOURCE = Queued()
