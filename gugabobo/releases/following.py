"""The one job that acts on a pull request: it looks, decides, and does what was decided."""

from datetime import timedelta

from gugabobo import approvals, maintenance
from gugabobo.approvals import Approval, ApprovalStatus
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.github import Missing, merging
from gugabobo.jobs import Job
from gugabobo.locales import Catalog
from gugabobo.messaging import outbox
from gugabobo.plumbing import one_line
from gugabobo.releases import cards, holds, outcomes, pulls
from gugabobo.releases.decision import Merge, Shown, Wait, decide
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.services import Services

PATIENCE = timedelta(hours=3)
"""How long after an approval a check may run before the owners are told."""


async def follow(services: Services, job: Job) -> None:
    pull = await services.db.read(Tx.require, PullRequest, job.args["pull_id"])
    try:
        await _follow(services, job, pull)
    except Refusal as refusal:
        cause = services.redact(refusal.render(services.text))
        await job.save(_stuck, services.settings, pull.id, refusal.key, cause)
        raise


async def _follow(services: Services, job: Job, pull: PullRequest) -> None:
    repo = services.github.repo(pull.repo)
    try:
        seen = await pulls.look(services, pull.repo, pull.number)
    except Missing:
        # It may only be hidden from the token, so it takes an owner's no to give it up.
        if not pull.rejected:
            raise
        return await job.commit(_end, services.settings, pull.id, PullStatus.REJECTED)
    if seen.pull.repository_id != pull.repo_id:
        # The name now belongs to another repository.
        return await job.commit(_end, services.settings, pull.id, PullStatus.CLOSED)
    if pull.rejected and pull.status == PullStatus.OPEN and seen.pull.is_open:
        if pull.improvement_id:
            await repo.close_pull(pull.number)
        elif await _may_yet_merge(services, pull):
            return None
        status = PullStatus.CLOSED if pull.improvement_id else PullStatus.REJECTED
        return await job.commit(_end, services.settings, pull.id, status)
    queued = await services.db.read(_queued_approval, pull, Shown.of(seen.pull))
    if queued and seen.pull.is_open and await repo.dropped_from_queue(pull.number):
        await job.save(_void_dropped, services.settings, queued.id)
    if (going := await job.save(_take_stock, services.settings, seen, pull.built_sha)) is None:
        return None
    merge, card_id = going
    outcome = await repo.merge(pull.number, merge.sha, seen.rules.merge_method, base=merge.base)
    return await job.commit(_after_merge, services.settings, pull.id, card_id, outcome)


def _end(tx: Tx, settings: Settings, pull_id: int, status: PullStatus) -> None:
    pull = tx.require(PullRequest, pull_id)
    # While we looked, an owner may have taken the rejection back.
    if status != PullStatus.REJECTED or pull.rejected:
        outcomes.conclude(tx, settings, pull, status)


async def _may_yet_merge(services: Services, pull: PullRequest) -> bool:
    """A rejection does not take it out of the merge queue, whichever card put it there."""
    history = await services.db.read(cards.history, pull)
    sent = pull.merging or any(map(cards.was_queued, history))
    return sent and not await services.github.repo(pull.repo).dropped_from_queue(pull.number)


def _queued_approval(tx: Tx, pull: PullRequest, now: Shown) -> Approval | None:
    """A push also takes it out of the queue, but the card that follows a push explains itself."""
    card = cards.live(tx, pull)
    return card if card and cards.was_queued(card) and cards.shown_on(card) == now else None


def _void_dropped(tx: Tx, settings: Settings, card_id: int) -> None:
    """A person may have taken it out, so it does not go back in without a new approval."""
    if (card := tx.require(Approval, card_id)).status == ApprovalStatus.APPROVED:
        text = Catalog(settings.language)
        approvals.settle(tx, card, ApprovalStatus.VOID, text("releases.card_dropped"))
        _tell_once(tx, settings, card, "dropped", text("releases.dropped"))


def _take_stock(
    tx: Tx, settings: Settings, seen: pulls.Snapshot, built_sha: str | None
) -> tuple[Merge, int] | None:
    """Gives what to merge and on which approval, in the transaction that marks it as sent."""
    known = pulls.find(tx, seen.pull.repository_id, seen.pull.number)
    if known and known.built_sha != built_sha:
        # The bot pushed while we looked, so what we saw may be the commit before.
        pulls.follow(tx, known.id)
        return None
    pull, text = pulls.track(tx, seen), Catalog(settings.language)
    pull.merging = False
    if seen.pull.is_open or seen.pull.merged:
        outcomes.reopen(tx, pull)
    if not seen.pull.is_open:
        status = PullStatus.MERGED if seen.pull.merged else PullStatus.CLOSED
        sha = seen.pull.merge_commit_sha if seen.pull.merged else None
        outcomes.conclude(tx, settings, pull, status, sha)
        return None
    if (card := cards.live(tx, pull)) and approvals.keep_or_void(tx, settings, card):
        hold = holds.lasting(tx, settings)
        # `Done` was seen to above. On `Revoke`, `cards.keep_current` below replaces the card.
        match decide(seen.pull, seen.standing, cards.shown_on(card)):
            case Merge() if maintenance.paused(tx, settings) or holds.objected(tx):
                if hold:
                    _tell_once(tx, settings, card, hold, text(hold))
            case Merge() as merge if not cards.was_queued(card):
                pull.merging = True
                return merge, card.id
            case Wait(standing):
                if standing.status != "pending" or tx.now - (card.decided_at or tx.now) > PATIENCE:
                    names = ", ".join(one_line(name, 80) for name in standing.names[:10])
                    cause = text(f"releases.wait_{standing.status}", names=names, repo=pull.repo)
                    _tell_once(tx, settings, card, standing.status, cause)
                if hold:
                    _tell_once(tx, settings, card, hold, text(hold))
    # A commit of the bot's own is on GitHub a moment before its record says whose it is.
    cards.keep_current(tx, settings, pull, hold=pulls.being_worked_on(tx, pull))
    return None


def _after_merge(
    tx: Tx, settings: Settings, pull_id: int, card_id: int, outcome: merging.MergeOutcome
) -> None:
    pull, text = tx.require(PullRequest, pull_id), Catalog(settings.language)
    pull.merging = False
    card = tx.require(Approval, card_id)
    match outcome:
        case merging.Merged(sha):
            outcomes.conclude(tx, settings, pull, PullStatus.MERGED, sha)
        case merging.Moved():
            pulls.follow(tx, pull.id)
        case merging.NotYet(under_way):
            pull.merging = under_way
        case merging.Queued():
            card.payload = card.payload | {"queued": True}
            approved = card.status == ApprovalStatus.APPROVED
            cause = text("releases.queued" if approved else "releases.still_queued")
            _tell_once(tx, settings, card, "queued", cause, form="releases.in_queue")
        case merging.Refused(reason, message) if card.status == ApprovalStatus.APPROVED:
            cause = text(f"github.merge_{reason}", message=one_line(message))
            if reason == "conflict" and pull.is_our_code and settings.fix_max_pull_repairs:
                cause = text("releases.own_conflict")
            _tell_once(tx, settings, card, reason, cause)


def _stuck(tx: Tx, settings: Settings, pull_id: int, reason: str, cause: str) -> None:
    pull = tx.require(PullRequest, pull_id)
    pull.merging = False
    for card in cards.history(tx, pull)[:1]:
        if card.status in (ApprovalStatus.APPROVED, ApprovalStatus.REJECTED):
            _tell_once(tx, settings, card, reason, cause)


def _tell_once(
    tx: Tx,
    settings: Settings,
    card: Approval,
    reason: str,
    cause: str,
    form: str = "releases.held_up",
) -> None:
    message = Catalog(settings.language)(form, summary=card.summary, cause=cause)
    outbox.notify_owners_once(tx, settings, message, topic=f"held:{card.id}:{reason}")


async def decided(_services: Services, job: Job) -> None:
    def wake(tx: Tx) -> None:
        pulls.follow(tx, tx.require(Approval, job.args["approval_id"]).payload["pull_id"])

    await job.commit(wake)
