"""One run: a storm of events and faults, then calm, then the audit."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass
from random import Random

from sqlalchemy import select

from benchmarks.soak.chaos import Chaos
from benchmarks.soak.talk import Talk
from benchmarks.soak.upkeep import Upkeep
from gugabobo.jobs import control
from gugabobo.jobs.tables import UNFINISHED, JobRow, Status
from gugabobo.sandbox import Sandbox

MOST_BACKLOG = 25
CALM_SECONDS = 240
RETRIED = ("review.pull", "issue.evaluate", "improvement.run")
"""Each gives up after a few kills, as it might be their cause, and then waits for a person."""
SETTINGS = {
    "language": "en",
    "owner_qq_ids": None,
    "chat_rate_per_minute": 0,
    "chat_group_rate_per_minute": 0,
    "chat_daily_quota": 0,
    "daily_budget_usd": 100_000,
    "github_issue_auto_fix_repositories": "acme/web",
    "github_issue_interval_seconds": 4,
    "github_review_interval_seconds": 3,
    "merge_poll_seconds": 3,
}


@dataclass(frozen=True)
class Plan:
    seed: int
    events: int
    kills: int


class Soak:
    def __init__(self, world, image, plan, progress=lambda line: None):
        world.configure(runner_container_image=image, **SETTINGS)
        world.github.limit = 10**9
        self.world, self.plan, self.progress = world, plan, progress
        self.chaos = Chaos(world, Random(f"chaos {plan.seed}"))
        self.talk = Talk(world, Random(f"talk {plan.seed}"))
        self.upkeep = Upkeep(world, Random(f"upkeep {plan.seed}"), self.talk.numbers)
        self.retried = 0

    def _deck(self):
        """A short run has some of everything too."""
        events, upkeep = self.plan.events, self.upkeep
        rare = {
            upkeep.open_issue: max(events // 500, 1),
            upkeep.open_pull: max(events // 100, 5),
            upkeep.push: max(events // 200, 2),
            upkeep.draft: max(events // 100, 5),
            self.talk.remind: max(events // 50, 5),
        }
        deck = [act for act, count in rare.items() for _ in range(count)]
        deck += [self.talk.chat] * (events - len(deck))
        deck += [self.chaos.kill] * self.plan.kills
        Random(self.plan.seed).shuffle(deck)
        return deck

    async def run(self):
        """Gives the figures, and all that is wrong."""
        await self.chaos.start()
        await self._storm()
        self.chaos.calm()
        deadline = time.monotonic() + CALM_SECONDS
        while True:
            await self._attend(meddle=False)
            self.retried += await self.world.db.write(_retry_killed)
            await asyncio.sleep(1)
            figures = Counter({"events": self.plan.events + self.upkeep.replies})
            wrong = await self._audit(figures)
            if not (wrong or self.upkeep.owner.unread) or time.monotonic() > deadline:
                figures["jobs given up after kills, and retried by hand"] = self.retried
                violations = [each for fake in self.world.fakes for each in fake.violations]
                return {**self.chaos.counts, **figures}, wrong + self.chaos.surprises + violations

    async def _storm(self):
        chaos, deck = self.chaos, self._deck()
        freezes = self.plan.kills / 4
        for position, act in enumerate(deck, 1):
            await act()
            if chaos.random.random() < 0.15:
                chaos.break_a_request()
            if chaos.counts["freezes"] + 0.5 < freezes * position / len(deck):
                chaos.freeze()
            await self._attend(meddle=True)
            await self._keep_pace()
            if position % 250 == 0:
                self.progress(f"{position} of {len(deck)}")

    async def _attend(self, *, meddle):
        await self.chaos.revive()
        await self.upkeep.read_messages(meddle=meddle)

    async def _keep_pace(self):
        """The load follows the machine. Bounded, so that lost messages end in the audit."""
        deadline = time.monotonic() + 20
        await asyncio.sleep(0.02)
        while self.talk.backlog > MOST_BACKLOG and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
            await self.chaos.revive()

    async def _audit(self, figures):
        world = self.world
        wrong = [*self.talk.audit(figures), *self.upkeep.audit(figures)]
        for job in await world.db.read(_not_done):
            wrong.append(f"job {job.id} ({job.kind}) is {job.status}: {job.error}")
        workspaces = Sandbox(world.settings).root.glob("workspaces/*")
        left = [*await asyncio.to_thread(world.containers), *workspaces]
        return wrong + [f"{thing} is left over" for thing in left]


def _retry_killed(tx):
    failed = select(JobRow).where(JobRow.status == Status.FAILED, JobRow.kind.in_(RETRIED))
    killed = tx.scalars(failed.where(JobRow.error.contains("stopped answering"))).all()
    for row in killed:
        control.retry(tx, row)
    return len(killed)


def _not_done(tx):
    """Scans and polls come round all the time, so one of those counts only once it is old."""
    jobs = select(JobRow).where(JobRow.status.in_((*UNFINISHED, Status.FAILED)))

    def counts(job):
        if not (job.lane or "").startswith(("schedule:", "pull:")):
            return True
        return job.status != Status.FAILED and (tx.now - job.created_at).total_seconds() > 30

    return list(filter(counts, tx.scalars(jobs)))
