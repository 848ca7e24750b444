"""One search for work: what a source may ask, and where it gives its reasons."""

from dataclasses import dataclass, field
from typing import Any

from gugabobo.config.policy import DEFAULT, Project
from gugabobo.config.policy.choices import Choices, layered
from gugabobo.db import Json
from gugabobo.errors import Refusal
from gugabobo.github import Missing
from gugabobo.tasks.projects.assignments import open_task
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope
from gugabobo.tasks.projects.tables import CommentCursor, HandledTrigger

MOST_NOTES = 50
"""Past this, only choices and faults are noted: the owners hear of a fault from its note."""


@dataclass(frozen=True)
class Reply:
    """Why a writer's comment starts nothing."""

    key: str
    number: int
    comment_id: int
    cause: str


@dataclass
class Search(Scope):
    project: Project | None = None
    source: str = ""
    notes: list[Json] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    cursor: CommentCursor | None = None
    """Stored together with what the search found."""
    repo_missing: bool = False

    def note(self, reason: str, **values: str | int) -> None:
        if len(self.notes) < MOST_NOTES or reason in ("chosen", "refused"):
            self.notes.append({"source": self.source, "reason": reason, **values})

    def refused(self, refusal: Refusal, **about: str) -> None:
        cause = self.services.redact(refusal.render(self.services.text))
        self.note("refused", cause=cause, **about)

    async def source_failed(self, refusal: Refusal) -> None:
        """A repository that is not there is the policy's fault, whichever source met it."""
        if isinstance(refusal, Missing) and (self.repo_missing or await self._finds_no_repo()):
            self.repo_missing, policy = True, self.services.settings.policy
            cause = self.services.text("projects.no_such_repo", repo=self.name, policy=policy)
            self.note("refused", cause=self.services.redact(cause), repo=self.name)
        else:
            self.refused(refusal)

    async def _finds_no_repo(self) -> bool:
        try:
            await self.repo.info()
        except Refusal as refusal:
            return isinstance(refusal, Missing)
        return False

    def decline(self, plan: Plan, refusal: Refusal) -> None:
        self.refused(refusal, name=plan.name)
        if not plan.comment_id:
            return
        if refusal.key in ("projects.unknown_agent", "policy.not_allowed"):
            # The issue may be public, so it hears nothing of other repositories' agents.
            agents = ", ".join(f"`{agent.id}`" for agent in self.policy.agents_for(self.name))
            refusal = Refusal("projects.no_such_agent_here", name=plan.choices.agent, agents=agents)
        cause = self.services.redact(refusal.render(self.services.text))
        self.replies.append(Reply(plan.key, plan.number or 0, plan.comment_id, cause))

    def choices(self, *layers: Choices) -> Choices:
        """A project starts from `comment` alone. Work handed over starts from its profile."""
        return layered(*((Choices(grant=DEFAULT), self.project) if self.project else ()), *layers)

    async def handled(self, key: str) -> bool:
        return await self.services.db.read(lambda tx: tx.get(HandledTrigger, key) is not None)

    async def under_way(self, subject: str) -> bool:
        task_id = await self.services.db.read(open_task, subject)
        if task_id and self.project:  # A hand-over's label stays on while its own task runs.
            self.note("under_way", subject=subject, task=task_id)
        return task_id is not None

    async def plan(self, **fields: Any) -> Plan:
        info = await self.repo.info()
        # The policy's limits are kept by name, so under a new name they would not hold.
        if info.full_name.lower() != self.name:
            raise Refusal("projects.renamed", repo=self.name, name=info.full_name)
        if info.archived:
            raise Refusal("projects.archived", repo=info.full_name)
        project = self.project.id if self.project else ""
        return Plan(
            source=self.source,
            project=project,
            repo=info.full_name,
            repository_id=info.id,
            **fields,
        )
