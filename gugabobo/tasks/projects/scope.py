"""What every step is handed: one repository, under the policy in force when the step began."""

from dataclasses import dataclass

from gugabobo.config.policy import Policy
from gugabobo.github import Repo
from gugabobo.github.models import Comment
from gugabobo.github.text import marker
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks.posts import marked
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.terms import Terms, terms


@dataclass
class Scope:
    services: Services
    policy: Policy
    name: str
    """The repository, in lower case."""

    @property
    def repo(self) -> Repo:
        return self.services.github.repo(self.name)

    def terms_of(self, plan: Plan) -> Terms:
        return terms(self.policy, self.services.settings, plan.repo, plan.choices)

    async def posted(self, number: int, kind: str, value: str) -> Comment | None:
        me = await self.services.github.identity()
        return marked(me, await self.repo.comments(number), marker(kind, value))


def scope_of(services: Services, plan: Plan) -> Scope:
    return Scope(services, current(services), plan.repo.lower())
