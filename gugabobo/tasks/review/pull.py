"""The job that reviews one commit of a pull request."""

import asyncio
import time
from dataclasses import replace

from gugabobo import llm, maintenance
from gugabobo.config import Settings
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.github import Repo
from gugabobo.github.models import Pull, Review
from gugabobo.jobs import Job, control
from gugabobo.llm.endpoints import endpoint
from gugabobo.locales import Catalog
from gugabobo.messaging import outbox
from gugabobo.releases import cards, pulls
from gugabobo.services import Services
from gugabobo.spend import BudgetSpent, Charge, Spending
from gugabobo.tasks import records
from gugabobo.tasks.review import dismissals, history, posting, runs, scan, threads, wording
from gugabobo.tasks.review.findings import Outcome
from gugabobo.tasks.review.pull_source import Moved, PullSource
from gugabobo.tasks.review.questions import Questions
from gugabobo.tasks.review.reviewer import Reviewer
from gugabobo.tasks.review.tables import REVIEWED, CodeReviewRun, RunStatus
from gugabobo.tasks.tables import Task


async def reviewer_for(
    services: Services, repo: Repo, pull: Pull, charge: Charge, model: str = ""
) -> Reviewer:
    settings = services.settings
    timeout = settings.code_model_timeout_seconds
    chain = [endpoint(settings, model, timeout)] if model else llm.code_chain(settings)
    source = PullSource(repo, pull, services.redact)
    questions = Questions(chain, Spending(services.db, settings, charge), source, services.redact)
    skip = (await pulls.rules_of(services, pull)).review_skip
    return Reviewer(settings, questions, await source.change(), skip=skip)


async def review(services: Services, job: Job) -> None:
    run = await job.save(runs.start, job.args["run_id"])
    if run.status in REVIEWED:
        return
    if await services.db.read(maintenance.paused, services.settings):
        await job.commit(_postpone, services.settings, run, services.text("tasks.paused"))
        return
    if not await scan.may_comment(services, run.repository_id, run.repo):
        raise Refusal("review.not_granted", repo=run.repo)
    llm.preload()
    repo = services.github.repo(run.repo)
    work = await services.db.read(history.saved, run.id)
    outcome = Outcome(**work[history.OUTCOME]) if history.OUTCOME in work else None
    # A request that a killed process sent may still be on its way, and would not be found yet.
    sent_ago = abs(time.time() - work.get(history.POSTING, {}).get("since", 0))
    await asyncio.sleep(max(posting.REQUEST_SECONDS - sent_ago, 0))
    if not (posted := await posting.find(services, repo, run)):
        try:
            pull = await repo.pull(run.pr_number)
            if not pull.is_open or pull.head_sha != run.head_sha:
                raise Moved
            if pull.archived:
                raise Refusal("review.archived", repo=run.repo)
            outcome = outcome or await _read(services, job, repo, pull, run, work)
        except Moved:
            await job.commit(_supersede, run, await repo.pull(run.pr_number))
            return
        except BudgetSpent as spent:
            await job.commit(_postpone, services.settings, run, spent.render(services.text))
            return
        if outcome.is_news:
            posted = await _post(services, job, repo, run, outcome)
    if outcome and (keys := {finding.key for finding in outcome.fixed if finding.anchored}):
        await threads.resolve(services, repo, run.pr_number, keys)
    if posted:
        await scan.look_again(services, job, repo, run)
    await job.commit(_store, services.settings, run.id, outcome, posted)


async def _post(
    services: Services, job: Job, repo: Repo, run: CodeReviewRun, outcome: Outcome
) -> Review:
    await job.save(history.save, run.id, {history.POSTING: {"since": time.time()}})
    try:
        return await posting.post(services, repo, run, outcome)
    except Exception:
        await job.save(history.save, run.id, {history.POSTING: {}})
        raise


async def _read(
    services: Services, job: Job, repo: Repo, pull: Pull, run: CodeReviewRun, work: dict[str, Json]
) -> Outcome:
    me = await services.github.identity()
    trusted = (
        run.asked_for or me.is_me(pull.author) or await dismissals.is_maintainer(repo, pull.author)
    )
    if not trusted:
        await job.save(runs.mark_guest, run.id)
    resolved = await dismissals.learn_around(services, repo, pull)
    past = await services.db.read(history.recall, run.repository_id, run.pr_number)
    charge = Charge("review", guest=not trusted, task_id=run.task_id)
    reviewer = await reviewer_for(services, repo, pull, charge, run.requested_model)
    # Someone who asks for another review wants all of it read again.
    reviewer.history = replace(past, since=None, patches={}) if run.asked_for else past
    if past.since == run.head_sha:  # Only the base has changed.
        reviewer.history = replace(reviewer.history, since=None)
    reviewer.instructions = run.instructions
    reviewer.will_retry = job.attempt < job.max_attempts
    reviewer.questions.answers = work
    reviewer.questions.keep = lambda key, answer: job.save(history.save, run.id, {key: answer})
    outcome = await reviewer.review()
    outcome.carried = [finding for finding in outcome.carried if finding.key not in resolved]
    patches = history.patches_read(reviewer.change, outcome, past.patches)
    dismissed = resolved - {finding.key for finding in outcome.fixed}

    def keep(tx: Tx) -> None:
        history.dismiss(tx, run.repository_id, run.pr_number, dismissed)
        made = {history.OUTCOME: outcome.model_dump(mode="json"), history.PATCHES: patches}
        history.save(tx, run.id, made | {history.BASE: {"ref": pull.base_ref}})

    await job.save(keep)
    return outcome


def _tell_card(tx: Tx, settings: Settings, run: CodeReviewRun, verdict: str) -> None:
    cards.note_review(tx, settings, run.repository_id, run.pr_number, run.head_sha, verdict)


def _tell_card_of_none(tx: Tx, settings: Settings, run: CodeReviewRun) -> None:
    """Unless the commit has the verdict of an earlier review."""
    if not runs.of_commit(tx, run.repository_id, run.pr_number, run.head_sha):
        _tell_card(tx, settings, run, Catalog(settings.language)("review.not_reviewed"))


def _postpone(tx: Tx, settings: Settings, run: CodeReviewRun, cause: str) -> None:
    runs.postpone(tx, run.id, cause)
    _tell_card_of_none(tx, settings, run)


def _supersede(tx: Tx, run: CodeReviewRun, pull: Pull) -> None:
    """An asked-for review follows the head. The scan has rules of its own, and looks again."""
    task = tx.require(Task, run.task_id)
    on_finish, task.on_finish = task.on_finish, None
    if pull.is_open and task.source != runs.FROM_SCAN:
        successor = runs.request_review(
            tx,
            *(run.repository_id, run.repo, run.pr_number, pull.head_sha, pull.title),
            source=task.source,
            request=run.request,
            instructions=run.instructions,
            model=run.requested_model,
            agent=task.agent,
        )
        if successor.status not in REVIEWED:
            task = tx.require(Task, successor.task_id)
    task.on_finish = on_finish or task.on_finish
    runs.end(tx, run.id, RunStatus.SUPERSEDED)


def _store(
    tx: Tx, settings: Settings, run_id: int, outcome: Outcome | None, posted: Review | None
) -> None:
    """With no outcome, the review was on GitHub before this database knew of it."""
    text = Catalog(settings.language)
    run = tx.require(CodeReviewRun, run_id)
    run.verdict = wording.verdict(outcome, text) if outcome else text("review.found_on_github")
    if posted:
        run.review_id, run.url = posted.id, posted.html_url
        records.acted(
            tx, run.task_id, "review", number=run.pr_number, ref=str(posted.id), url=run.url
        )
    if outcome:
        run.findings_count, run.model = len(outcome.findings), ", ".join(outcome.models)
        history.publish(tx, run, outcome)
        if critical := [f for f in outcome.findings if f.severity == "critical"]:
            titles = "\n".join(f"- {wording.title_of(f)}" for f in critical[:5])
            alarm = text("review.alarm", pull=run.pull, titles=titles, url=run.url)
            outbox.notify_owners(tx, settings, alarm, topic=f"review:{run.id}")
    runs.end(tx, run.id, RunStatus.PARTIAL if outcome and outcome.unread else RunStatus.COMPLETED)
    _tell_card(tx, settings, run, run.verdict)


async def give_up(services: Services, job: Job) -> None:
    failure = job.args["failure"]
    status = RunStatus.CANCELLED if failure["cancelled"] else RunStatus.FAILED

    def end(tx: Tx) -> None:
        if control.has_run_again(tx, failure):
            return
        if tx.require(CodeReviewRun, job.args["run_id"]).status not in REVIEWED:
            run = runs.end(tx, job.args["run_id"], status, failure["error"])
            _tell_card_of_none(tx, services.settings, run)

    await job.commit(end)
