import sys
from dataclasses import replace

import typer

from gugabobo import app as bot
from gugabobo.approvals import Approval
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, confirm, say, show, show_list, warn
from gugabobo.db import Tx
from gugabobo.errors import NotFound, Refusal
from gugabobo.people.roles import OPERATOR
from gugabobo.plumbing import one_line
from gugabobo.releases import answers, cards, polling, pulls, references
from gugabobo.releases.references import Reference
from gugabobo.releases.tables import PullRequest
from gugabobo.services import Services

app = typer.Typer()
COLUMNS = ("id", "repo", "number", "status", "checks_status", "head_sha", "title")
FIELDS = (
    *("id", "repo", "number", "title", "url", "author", "status", "checks_status", "head_sha"),
    *("head_branch", "base_branch", "merged_sha", "files", "additions", "deletions"),
    *("improvement_id", "why", "changes", "revisions", "proof", "review_verdict", "cost_usd"),
)


async def _listed(services: Services, words: str) -> PullRequest | None:
    """The record whose id they are, if the words are digits alone."""
    if not words.strip().isdecimal():
        return None
    return await services.db.read(Tx.get, PullRequest, Reference.parse(words).number)


async def _record_id(services: Services, words: str) -> int:
    """Digits alone are the record's own id. `#2` is GitHub's number."""
    reference = Reference.parse(words)
    if words.strip().isdecimal():
        if (row := await _listed(services, words)) is None:
            raise NotFound("releases.unknown_record", number=reference.number)
        if row.number != row.id:
            warn(services.text("releases.read_as_id", number=row.id, name=row.name, repo=row.repo))
        return row.id
    known = await services.db.read(references.tracked, reference)
    return (known[0] if len(known) == 1 else await references.resolve(services, reference)).id


async def _to_decide(services: Services, words: str, reference: Reference) -> PullRequest:
    """Digits alone are GitHub's number, though `pr show` may have shown another for them."""
    text, listed = services.text, await _listed(services, words)
    if listed is None:
        return await references.resolve(services, reference)
    other = text("releases.read_as_number", number=listed.id, name=listed.name)
    try:
        row = await references.resolve(services, reference)
    except Refusal:
        if listed.number != listed.id:
            warn(other)
        raise
    if listed.id != row.id:
        warn(other)
        if sys.stdin.isatty():
            title = one_line(row.title)
            confirm(text, text("releases.confirm_meant", name=row.name, title=title))
    return row


async def _follow(services: Services, pull_id: int) -> PullRequest:
    await bot.run_here(services, await services.db.write(pulls.follow, pull_id), ["control"])
    return await services.db.read(Tx.require, PullRequest, pull_id)


async def _act_and_report(services: Services, pull_id: int, reply: str) -> None:
    say(reply)
    pull, text = await _follow(services, pull_id), services.text
    card = await services.db.read(cards.live, pull)
    state: str = pull.status
    if state == "open":
        state = "rejected" if pull.rejected else f"card_{card.status if card else 'none'}"
    checks = text(f"releases.checks_{pull.checks_status}")
    say(text(f"releases.now_{state}", name=pull.name, sha=pull.head_sha[:7], checks=checks))


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    show_list(services, await services.db.read(pulls.recent, limit), COLUMNS, as_json)


@app.command("show")
@command
async def show_(services: Services, pull: str, as_json: AsJson = False) -> None:
    row = await services.db.read(Tx.require, PullRequest, await _record_id(services, pull))
    show(services, row, FIELDS, as_json)


@app.command()
@command
async def sync(services: Services, pull: str, as_json: AsJson = False) -> None:
    show(services, await _follow(services, await _record_id(services, pull)), FIELDS, as_json)


@app.command("sync-all")
@command
async def sync_all(services: Services, as_json: AsJson = False) -> None:
    before = await services.db.read(pulls.still_open)
    job = await bot.run_here(
        services, await services.db.write(polling.follow_everything), ["control"]
    )
    after = [await services.db.read(Tx.require, PullRequest, pull.id) for pull in before]
    show_list(services, after, COLUMNS, as_json)
    if causes := await services.db.read(polling.failures, job.id):
        raise Refusal("releases.not_synced", causes="\n".join(causes))


@app.command("approve-merge")
@command
async def approve_merge(
    services: Services,
    pull: str,
    sha: str | None = None,
) -> None:
    settings, reference = services.settings, Reference.parse(pull)
    reference = replace(reference, sha=sha or reference.sha)
    row = await _to_decide(services, pull, reference)
    if row.can_be_reconsidered and not reference.sha:
        confirm(services.text, services.text("releases.confirm_revival", name=row.name))
    card, unseen = await services.db.write(
        answers.card_to_approve, settings, OPERATOR, row.id, reference.sha
    )
    if unseen:
        say(card.payload["text"])
        confirm(services.text, services.text("releases.confirm", summary=card.summary))

    def approve(tx: Tx) -> str:
        return answers.approve(tx, settings, OPERATOR, tx.require(Approval, card.id))

    await _act_and_report(services, row.id, await services.db.write(approve))


@app.command("reject-merge")
@command
async def reject_merge(
    services: Services,
    pull: str,
    reason: str = "",
) -> None:
    row = await _to_decide(services, pull, Reference.parse(pull))
    reply = await services.db.write(
        answers.reject_pull, services.settings, OPERATOR, row.id, services.redact(reason)
    )
    await _act_and_report(services, row.id, reply)
