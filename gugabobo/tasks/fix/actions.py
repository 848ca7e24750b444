"""The agent proposes; the host checks each action against the grant, and performs or refuses it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import func, select

from gugabobo.config.policy import Grant
from gugabobo.config.policy.grants import SPELLINGS, WRITES_CODE
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.github import Rejected
from gugabobo.github.text import fit, marker
from gugabobo.plumbing import one_line, short_hash
from gugabobo.policy import current
from gugabobo.releases import cards, pulls
from gugabobo.sandbox import Verdict
from gugabobo.tasks import records
from gugabobo.tasks.fix.publishing import Published, account, headline, public
from gugabobo.tasks.fix.report import MOST_ACTIONS, Action
from gugabobo.tasks.fix.work import Work
from gugabobo.tasks.posts import marked
from gugabobo.tasks.tables import TaskAction

MOST_LABELS = 10


@dataclass(frozen=True)
class Done:
    number: int
    ref: str = ""
    url: str = ""


async def perform_all(work: Work) -> None:
    for action in work.report.actions[:MOST_ACTIONS]:
        needed = SPELLINGS.get(action.type.strip().lower())
        if needed in WRITES_CODE and needed in work.grant:
            continue  # edits are published whether or not the agent asks
        try:
            if needed not in work.grant or needed not in PERFORMERS:
                raise Refusal("fixes.not_granted")
            # By its words, so that a second run can add to the first and does not repeat it.
            words = short_hash(action.model_dump_json())
            mark = marker("action", f"{work.state.branch_name[-6:]}-{work.state.id}-{words}")
            done = await PERFORMERS[needed](work, action, mark)
        except Refusal as refusal:
            if isinstance(refusal, Rejected) and refusal.status == 401:
                raise
            await refuse(work, needed or one_line(action.type, 40), refusal)
        else:
            await work.job.save(records.acted, work.state.task_id, needed, **vars(done))


async def explain_revision(work: Work, published: Published) -> None:
    """The pull request's description speaks only of its first commit."""
    verdict = Verdict.model_validate(work.state.verdict)
    words = account(work, published.sha, verdict, published.flags)
    if Grant.COMMENT in work.grant:
        # The commit is pushed, and its card must go out even where comments are locked.
        with suppress(Rejected):
            await _comment(
                work, Action(type="comment", body=words), marker("revision", published.sha)
            )


async def refuse(work: Work, action: str, refusal: Refusal) -> None:
    cause = work.services.redact(refusal.render(work.services.text))
    await work.job.save(records.acted, work.state.task_id, action, refusal=cause)


def _target(work: Work, *, pull: bool = False) -> int:
    if not work.brief.number or (pull and not work.pull):
        raise Refusal("fixes.no_target")
    return work.brief.number


async def _comment(work: Work, action: Action, mark: str) -> Done:
    number = _target(work)
    made = marked(work.identity, await work.repo.comments(number), mark)
    made = made or await work.repo.comment(number, fit(public(work, action.body), mark))
    return Done(number, str(made.id), made.html_url)


def _issues_opened(tx: Tx, work: Work) -> int:
    opened = {"task_id": work.state.task_id, "action": Grant.OPEN_ISSUE, "refusal": None}
    return tx.scalar(select(func.count(TaskAction.id)).filter_by(**opened)) or 0


async def _open_issue(work: Work, action: Action, mark: str) -> Done:
    repo, labels = work.repo, work.brief.issue_labels
    earlier = await repo.issues(
        state="all", creator=work.identity.login, since=work.state.created_at
    )
    if not (made := marked(work.identity, earlier, mark)):
        if await work.services.db.read(_issues_opened, work) == work.brief.most_issues:
            raise Refusal("fixes.enough_issues")
        for label in labels:
            await repo.ensure_label(label)
        title = headline(work, action.title or work.brief.title)
        made = await repo.create_issue(title, fit(public(work, action.body), mark), labels)
    return Done(made.number, url=made.html_url)


async def _label(work: Work, action: Action, _mark: str) -> Done:
    """Not a label that hands work to an agent, or one task could give itself another's grant."""
    names = [work.services.redact(name).strip()[:50] for name in action.labels[:MOST_LABELS]]
    if any(current(work.services).steers_work(name) for name in names):
        raise Refusal("fixes.reserved_label")
    await work.repo.add_labels(_target(work), *names)
    return Done(_target(work), ", ".join(names))


async def _approve(work: Work, action: Action, mark: str) -> Done:
    number = _target(work, pull=True)
    made = marked(work.identity, await work.repo.reviews(number), mark)
    body = fit(public(work, action.body), mark)
    made = made or await work.repo.approve(number, work.state.start_sha or "", body)
    return Done(number, str(made.id), made.html_url)


async def _ask_to_merge(work: Work, _action: Action, _mark: str) -> Done:
    """All that `merge` grants is a card."""
    seen = await pulls.look(work.services, work.brief.repo, _target(work, pull=True))

    def ask(tx: Tx) -> None:
        cards.keep_current(tx, work.services.settings, pulls.track(tx, seen))

    if seen.pull.is_open:
        await work.job.save(ask)
    return Done(seen.pull.number, url=seen.pull.html_url)


PERFORMERS: dict[Grant, Callable[[Work, Action, str], Awaitable[Done]]] = {
    Grant.COMMENT: _comment,
    Grant.OPEN_ISSUE: _open_issue,
    Grant.LABEL: _label,
    Grant.APPROVE: _approve,
    Grant.MERGE: _ask_to_merge,
}
