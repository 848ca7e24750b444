"""Publish a change: commit, push, and open or update the pull request. Each is safe to repeat."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select

from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.errors import Later
from gugabobo.github.models import Pull
from gugabobo.github.text import defuse, fit, marker
from gugabobo.people import audit
from gugabobo.people.roles import BOT
from gugabobo.plumbing import one_line
from gugabobo.releases import cards, pulls
from gugabobo.sandbox import Author, BranchTaken, Verdict, Workspace, screen
from gugabobo.sandbox.checks.verdicts import Outcome
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.producing import Unusable
from gugabobo.tasks.fix.tables import Improvement, RunnerStatus
from gugabobo.tasks.fix.work import Work
from gugabobo.tasks.review import runs as reviews
from gugabobo.tasks.tables import Task, TaskKind

REVIEW_WAIT = timedelta(minutes=5)
"""The longest that a card is held back for the review's verdict."""
CATCH_UP_SECONDS = (0, 0.25, 0.5, 1, 2, 4)


@dataclass(frozen=True)
class Published:
    sha: str
    changes: str
    proof: str
    flags: Sequence[str] = ()
    seen: pulls.Snapshot | None = None
    """None for a branch with no pull request."""


def public(work: Work, words: str) -> str:
    return defuse(work.services.redact(words))


def headline(work: Work, words: str) -> str:
    return defuse(one_line(work.services.redact(words), 120), markdown=False)


def title_of(work: Work) -> str:
    merged = work.services.text("fixes.merge_title", base=work.base_branch)
    fallback = merged if work.brief.merge_base else work.brief.title
    return headline(work, work.report.title or fallback)


async def flags_of(work: Work, workspace: Workspace) -> list[str]:
    found = screen(await workspace.change(whole=True), work.services.redact).flags
    flags, brief = [finding.render(work.services.text) for finding in found], work.brief
    if brief.number and not work.pull:
        issue = brief.repo, brief.number
        if other := await work.services.db.read(improvements.open_fix, *issue, but=work.state.id):
            flags.insert(0, work.services.text("fixes.has_rival", number=other.number))
    return flags


async def commit(work: Work, workspace: Workspace, title: str) -> str:
    author = Author(work.identity.name, work.identity.email)
    return await workspace.commit(title, author, work.state.produced_at or work.state.created_at)


async def publish(work: Work, workspace: Workspace) -> Published:
    verdict, flags = Verdict.model_validate(work.state.verdict), await flags_of(work, workspace)
    start, title = workspace.head, title_of(work)
    sha = await commit(work, workspace, title)
    pull = work.pull
    if pull:
        await _push_to_pull(work, workspace, pull, start)
    elif not (pull := await own_pull(work, work.state.branch_name)):
        await _push_new_branch(work, workspace)
        if Grant.OPEN_PR in work.grant:
            body = _body(work, sha, verdict, flags)
            pull = await open_pull(work, work.state.branch_name, title, body)
    seen = await pulls.look(work.services, pull.repository, pull.number) if pull else None
    return Published(sha, work.report.summary or title, proof_line(work, verdict), flags, seen)


def proof_line(work: Work, verdict: Verdict) -> str:
    """For a card, with each check that did not simply pass."""
    text = work.services.text
    doubts = [check.render(text) for check in verdict.checks if check.outcome != Outcome.PASSED]
    return one_line("; ".join([verdict.render(text), *doubts]))


async def _push_to_pull(work: Work, workspace: Workspace, pull: Pull, start: str) -> None:
    try:
        await workspace.push(pull.head_ref, start)
    except BranchTaken as taken:
        raise Unusable(RunnerStatus.FAILED, taken.key, keep=False, **taken.values) from taken
    # GitHub moves a pull request's head a little after its branch.
    for pause in CATCH_UP_SECONDS:
        await asyncio.sleep(pause)
        now = await work.repo.pull(pull.number)
        if now.head_sha != start or not now.is_open:
            return
    raise Later(15, "GitHub still shows the commit before the push")


async def _push_new_branch(work: Work, workspace: Workspace) -> None:
    def rename(_tx: Tx, state: Improvement) -> None:
        state.branch_name = f"{state.branch_name.rpartition('/')[0]}/{secrets.token_hex(6)}"

    try:
        await workspace.push(work.state.branch_name)
    except BranchTaken:
        await work.save(rename)
        await workspace.push(work.state.branch_name)


async def own_pull(work: Work, branch: str) -> Pull | None:
    """The one that an earlier attempt opened."""
    pull = await work.repo.pull_for_branch(branch)
    return pull if pull and work.identity.is_me(pull.author) else None


async def open_pull(work: Work, branch: str, title: str, body: str) -> Pull:
    body = fit(body, marker("improvement", str(work.state.id)))
    return await work.repo.create_pull(head=branch, base=work.base_branch, title=title, body=body)


def account(work: Work, sha: str, verdict: Verdict, flags: Sequence[str], why: str = "") -> str:
    """Of one commit, in Markdown that is safe to post."""
    text = work.services.text
    proof = [verdict.render(text), *(check.render(text) for check in verdict.checks), *flags]
    sections = {
        "why": why[:5000],
        "changes": work.report.summary[:20_000],
        "proof": "\n".join(f"- {line}" for line in proof),
    }
    return "\n\n".join(
        f"## {text(f'fixes.heading_{name}', sha=sha[:7])}\n\n{public(work, words)}"
        for name, words in sections.items()
        if words
    )


def _body(work: Work, sha: str, verdict: Verdict, flags: Sequence[str]) -> str:
    closes = [f"Closes #{work.brief.number}"] if work.brief.number else []
    told = account(work, sha, verdict, flags, work.brief.why)
    return "\n\n".join([*closes, told, work.services.text("fixes.pull_footer")])


def brings_card(work: Work, published: Published) -> bool:
    return bool(published.seen and work.identity.is_me(published.seen.pull.author))


def record(tx: Tx, work: Work, published: Published) -> None:
    """The bot's own pull request is tracked, reviewed and then shown on a card."""
    settings, state = work.services.settings, work.state
    number = published.seen.pull.number if published.seen else None
    records.acted(tx, state.task_id, Grant.PUSH, number=number, ref=published.sha)
    audit(tx, BOT, "improvement.pushed", state.subject, sha=published.sha, number=number)
    if not (published.seen and brings_card(work, published)):
        return
    row = pulls.track(tx, published.seen)
    if not work.pull:
        row.improvement_id, row.why = state.id, work.brief.why or work.brief.title
        records.acted(tx, state.task_id, Grant.OPEN_PR, number=row.number, url=row.url)
        audit(tx, BOT, "improvement.pull_opened", state.subject, pull=row.name)
    if not work.pull or not row.changes:
        row.changes = published.changes
    elif row.built_sha != published.sha:
        row.revisions = [*row.revisions, published.changes]
    row.shared |= bool(work.pull) and row.built_sha not in (state.start_sha, published.sha)
    row.built_sha, row.proof, row.flags = published.sha, published.proof, list(published.flags)
    row.cost_usd = _cost(tx, work, row.improvement_id, row.number)
    if settings.github_review_enabled:
        row.card_after = tx.now + REVIEW_WAIT
        about = (row.repo_id, row.repo, row.number, published.sha, row.title)
        reviews.request_review(tx, *about, source="fix")
    cards.keep_current(tx, settings, row)


def _cost(tx: Tx, work: Work, first: int | None, number: int) -> float:
    """Of the task that opened it, and of every revision since."""
    records.total(tx, tx.require(Task, work.state.task_id))
    opener = Task.id.in_(select(Improvement.task_id).filter_by(id=first))
    later = (Task.repo == work.brief.repo) & (Task.number == number) & (Task.kind == TaskKind.CODE)
    return tx.scalar(select(func.sum(Task.cost_usd)).where(opener | later)) or 0
