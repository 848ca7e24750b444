"""The card: all that an owner needs to decide from a phone, and what an approval binds to."""

from dataclasses import asdict

from sqlalchemy import select

from gugabobo import approvals
from gugabobo.approvals import MERGE, Approval, ApprovalStatus
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.messaging import Button, Outbound, outbox
from gugabobo.plumbing import one_line
from gugabobo.releases import pulls
from gugabobo.releases.decision import Shown
from gugabobo.releases.tables import PullRequest, ReviewVerdict


def shown_on(card: Approval) -> Shown:
    return Shown(**card.payload["shown"])


def pull_of(tx: Tx, card: Approval) -> PullRequest:
    return tx.require(PullRequest, card.payload["pull_id"])


def was_queued(card: Approval) -> bool:
    """Its approval put the pull request in GitHub's merge queue, which is past our recall."""
    return bool(card.payload.get("queued"))


def live(tx: Tx, pull: PullRequest) -> Approval | None:
    return approvals.live(tx, MERGE, pull.subject)


def in_states(tx: Tx, *states: ApprovalStatus) -> list[Approval]:
    return [card for status in states for card in approvals.open_cards(tx, MERGE, status)]


def approved(tx: Tx) -> list[Approval]:
    return in_states(tx, ApprovalStatus.APPROVED)


def void_restored(tx: Tx, settings: Settings) -> None:
    """The approvals in a backup: an owner may have taken any of them back since."""
    detail = Catalog(settings.language)("releases.card_restored")
    for card in approved(tx):
        if not was_queued(card):
            approvals.settle(tx, card, ApprovalStatus.VOID, detail)


def history(tx: Tx, pull: PullRequest) -> list[Approval]:
    """Every card that it has had, newest first."""
    cards = select(Approval).filter_by(kind=MERGE, subject=pull.subject)
    return list(tx.scalars(cards.order_by(Approval.id.desc())))


def not_that_commit(pull: PullRequest, now: Shown) -> Refusal:
    """For a request about a commit or a base that is not the pull request's."""
    where = {"sha": now.sha[:7], "base": one_line(now.base)}
    return Refusal("releases.not_that_commit", name=pull.name, **where)


def render(text: Catalog, pull: PullRequest, notice: str = "") -> str:
    ours = pull.built_sha == pull.head_sha
    reviewed = pull.reviewed_sha == pull.head_sha
    listed = pull.listed_for == pull.shown.fingerprint
    built = [
        text("releases.card_changes", changes=one_line(pull.changes)),
        *(
            text("releases.card_then", changes=one_line(words, 200))
            for words in pull.revisions[-4:]
        ),
    ]
    lines = [
        notice,
        text("releases.card_title", name=pull.name, title=one_line(pull.title, 150)),
        pull.url,
        text("releases.card_commit", sha=pull.head_sha[:7], base=one_line(pull.base_branch)),
        "" if ours else text("releases.card_not_ours", author=pull.author),
        text("releases.card_shared") if ours and pull.shared else "",
        pull.why and text("releases.card_why", why=one_line(pull.why)),
        *(built if ours else ()),
        text("releases.card_size", files=pull.files, added=pull.additions, removed=pull.deletions),
        _paths(text, "releases.card_paths", pull.paths, pull.files) if listed else "",
        _paths(text, "releases.card_protected", pull.protected_paths) if listed else "",
        text("releases.card_proof", proof=pull.proof if ours else text("releases.not_run")),
        *(f"⚠️ {one_line(flag)}" for flag in pull.flags[:5]),
        text("releases.card_checks", state=text(f"releases.checks_{pull.checks_status}")),
        text(
            "releases.card_review",
            verdict=one_line(pull.review_verdict) if reviewed else text("releases.not_reviewed"),
        ),
        text("releases.card_cost", usd=pull.cost_usd) if pull.cost_usd else "",
    ]
    return "\n".join(line for line in lines if line)


def _paths(text: Catalog, key: str, paths: list[str], total: int = 0) -> str:
    names = [one_line(path, 80) for path in paths] + ["…"] * (total > len(paths))
    return text(key, paths=", ".join(names)) if paths else ""


def ask(tx: Tx, settings: Settings, pull: PullRequest) -> Approval:
    """A request for the pull request as it stands. It replaces any earlier one."""
    text, shown = Catalog(settings.language), pull.shown
    earlier = next(iter(history(tx, pull)), None)
    notice = _what_moved(text, shown_on(earlier), shown) if earlier else ""
    pull.card_after = None
    return approvals.request(
        tx,
        settings,
        MERGE,
        pull.subject,
        fingerprint=shown.fingerprint,
        summary=f"{pull.name}@{shown.sha[:7]} {one_line(pull.title, 80)}",
        payload={
            "pull_id": pull.id,
            "name": pull.name,
            "shown": asdict(shown),
            "text": render(text, pull, notice),
        },
    )


def send(tx: Tx, settings: Settings, pull: PullRequest) -> Approval:
    text = Catalog(settings.language)
    card = ask(tx, settings, pull)
    hint = text("releases.card_hint_ours" if pull.is_our_code else "releases.card_hint")
    labels = {"approve": "/merge", "reject": "/reject", "diff": "/diff"}
    buttons = [Button(label=text(f"releases.button_{k}"), data=data) for k, data in labels.items()]
    message = Outbound(text=f"{card.payload['text']}\n\n{hint}", buttons=tuple(buttons))
    outbox.notify_owners(tx, settings, message, topic=card.topic)
    return card


def _what_moved(text: Catalog, before: Shown, now: Shown) -> str:
    if before.base != now.base:
        return text("releases.retargeted", old=one_line(before.base), new=one_line(now.base))
    if before.sha != now.sha:
        return text("releases.pushed", old=before.sha[:7], new=now.sha[:7])
    return ""


def keep_current(tx: Tx, settings: Settings, pull: PullRequest, *, hold: bool = False) -> None:
    """An open pull request has one live card, which shows it as it is. `hold` sends none yet."""
    card = live(tx, pull)
    if not pull.is_live or (card and shown_on(card) == pull.shown):
        return
    awaits_review = pull.built_sha == pull.head_sha and pull.reviewed_sha != pull.head_sha
    if not hold and not (awaits_review and pull.card_after and tx.now < pull.card_after):
        send(tx, settings, pull)
    elif card:
        replaced = Catalog(settings.language)("approvals.replaced")
        approvals.settle(tx, card, ApprovalStatus.VOID, replaced)


def note_review(
    tx: Tx, settings: Settings, repo_id: int, number: int, sha: str, verdict: str
) -> None:
    """A review has ended, well or badly, so a card that waited for it can go."""
    tx.merge(ReviewVerdict(repo_id=repo_id, number=number, sha=sha, verdict=verdict))
    if (pull := pulls.find(tx, repo_id, number)) and pull.head_sha == sha:
        pull.reviewed_sha, pull.review_verdict = sha, verdict
        if pull.card_after:
            pulls.follow(tx, pull.id)
