"""One attempt at a coding task: what its steps share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, ParamSpec

from gugabobo.config.policy import Grant
from gugabobo.config.policy import Repo as Rules
from gugabobo.config.policy.grants import WRITES_CODE
from gugabobo.db import Tx
from gugabobo.github import Repo
from gugabobo.github.models import Identity, Pull, Repository
from gugabobo.jobs import Job
from gugabobo.policy import current
from gugabobo.policy.names import listed_as
from gugabobo.sandbox import Remote
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.brief import Brief
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.report import Report
from gugabobo.tasks.fix.tables import Improvement

P = ParamSpec("P")


@dataclass
class Work:
    services: Services
    job: Job
    state: Improvement
    """As last saved."""
    brief: Brief
    repository: Repository
    identity: Identity
    pull: Pull | None
    """The pull request that it works on."""
    listed_as: str
    """The repository's name in the policy."""

    @classmethod
    async def open(cls, services: Services, job: Job, state: Improvement) -> "Work":
        brief = improvements.brief_of(state)
        repo = services.github.repo(brief.repo)
        pull = await repo.pull(brief.number) if brief.on_pull and brief.number else None
        identity, info = await services.github.identity(), await repo.info()
        name = await listed_as(services, info.id, info.full_name)
        return cls(services, job, state, brief, info, identity, pull, name)

    @property
    def repo(self) -> Repo:
        return self.services.github.repo(self.repository.full_name)

    @property
    def remote(self) -> Remote:
        return Remote(self.repository.clone_url, self.services.github.token)

    @property
    def rules(self) -> Rules:
        return current(self.services).repo(self.listed_as)

    @property
    def grant(self) -> frozenset[Grant]:
        return self.brief.grant & current(self.services).cap(self.listed_as, self.brief.agent)

    @property
    def is_gated(self) -> bool:
        """Like a narrower grant, a gate that the policy has added since holds for it too."""
        profile = current(self.services).agents.get(self.brief.agent)
        return self.brief.gated or bool(profile and profile.limits.require_human_approval_for_push)

    @property
    def publishes_edits(self) -> bool:
        """`open-pr` covers the branch of a pull request that the bot opens, and no other."""
        if self.pull and (self.pull.from_fork or not self.identity.is_me(self.pull.author)):
            return Grant.PUSH in self.grant and not self.pull.from_fork
        return bool(self.grant & WRITES_CODE)

    @property
    def has_change(self) -> bool:
        return bool(self.state.patch or self.state.merged_sha)

    @property
    def base_branch(self) -> str:
        if self.pull:
            return self.pull.base_ref
        return self.rules.default_branch or self.repository.default_branch

    @property
    def report(self) -> Report:
        return Report.model_validate(self.state.report or {})

    async def save(
        self, change: Callable[Concatenate[Tx, Improvement, P], object], *a: P.args, **k: P.kwargs
    ) -> None:
        def saved(tx: Tx) -> Improvement:
            change(tx, state := tx.require(Improvement, self.state.id), *a, **k)
            return state

        self.state = await self.job.save(saved)

    async def note(self, name: str, **detail: object) -> None:
        await self.job.save(records.note, self.state.task_id, name, **detail)
