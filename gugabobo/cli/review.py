from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from sqlalchemy import select

from gugabobo import llm
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, print_json, say, show, show_list, warn
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs.control import descends_from
from gugabobo.jobs.tables import JobRow
from gugabobo.locales import terms
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.spend import Charge, Spending
from gugabobo.tasks.organisation import request_scan
from gugabobo.tasks.review import history, runs
from gugabobo.tasks.review.local import LocalSource
from gugabobo.tasks.review.questions import Questions
from gugabobo.tasks.review.reviewer import History, Reviewer
from gugabobo.tasks.review.skips import Reason
from gugabobo.tasks.review.tables import REVIEWED, CodeReviewRun, RunStatus
from gugabobo.tasks.review.wording import Wording

app = typer.Typer()
QUEUES = ("github", "control")
FIELDS = (
    *("id", "task_id", "repo", "pr_number", "head_sha", "status", "verdict", "last_error", "url"),
    *("model", "cost_usd", "created_at", "finished_at", "findings_count"),
)


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda ended, total: bar.update(task, completed=ended, total=total)


def _show_runs(services: Services, rows: list[CodeReviewRun], as_json: bool) -> None:
    table = [
        run.as_dict()
        | {"pull": run.pull, "commit": run.head_sha[:7], "result": run.last_error or run.verdict}
        for run in rows
    ]
    columns = ("id", "pull", "commit", "status", "model", "cost_usd", "result")
    show_list(services, table, columns, as_json)


def _runs_from(tx: Tx, job_id: int) -> list[CodeReviewRun]:
    jobs = select(JobRow.id).where(descends_from(job_id))
    rows = select(CodeReviewRun).where(CodeReviewRun.job_id.in_(jobs))
    return list(tx.scalars(rows.order_by(CodeReviewRun.id)))


def _any_model(settings: Settings) -> list[llm.Endpoint]:
    """The code chain, or the chat model of someone who has no key for it."""
    try:
        return llm.code_chain(settings)
    except llm.ModelRefusal:
        with suppress(llm.ModelRefusal):
            chat = llm.chat_endpoint(settings)
            return [replace(chat, timeout=settings.code_model_timeout_seconds)]
        raise


async def _print_review(
    services: Services, reviewer: Reviewer, as_json: bool, untracked: Sequence[str] = ()
) -> None:
    try:
        outcome = await reviewer.review()
    except llm.ModelError as error:
        raise Refusal("review.model_failed", detail=error) from error
    outcome.skipped |= dict.fromkeys(untracked, Reason.UNTRACKED)
    if as_json:
        return print_json(outcome.model_dump(mode="json"))
    return say(Wording(outcome, services.text, for_github=False).page())


@app.command()
@command
async def scan(services: Services, as_json: AsJson = False) -> None:
    from gugabobo.app import run_here

    job_id = await services.db.write(request_scan, services.settings, OPERATOR, runs.SCAN)
    with _progress_bar(services.text("review.scanning")) as progress:
        totals = (await run_here(services, job_id, QUEUES, progress)).result or {}
    rows = await services.db.read(_runs_from, job_id)
    if as_json:
        return print_json(totals | {"runs": rows})
    if rows:
        _show_runs(services, rows, as_json=False)
    for name, error in totals["errors"].items():
        say(f"{name}: {error}")
    failed = sum(run.status == RunStatus.FAILED for run in rows)
    return say(services.text("review.scanned", **totals, failed=failed))


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    _show_runs(services, await services.db.read(runs.recent, limit), as_json)


@app.command("show")
@command
async def show_(services: Services, run_id: int, as_json: AsJson = False) -> None:
    detail = await services.db.read(runs.detail, run_id)
    if as_json:
        return print_json(detail)
    repo = "{github_owner}/{github_repo}".format_map(detail)
    show(services, detail | {"repo": repo}, FIELDS, as_json)
    for finding in detail["findings"]:
        state, severity = (terms.word(services.text, finding[key]) for key in ("state", "severity"))
        say(f"  {state} [{severity}] {finding['path']}:{finding['line']} {finding['title']}")
    return None


@app.command()
@command
async def pr(
    services: Services,
    name: Annotated[str, typer.Argument(metavar="OWNER/REPO#N")],
    dry_run: Annotated[bool, typer.Option("--dry-run")] = False,
    again: Annotated[bool, typer.Option("--again")] = False,
    as_json: AsJson = False,
) -> None:
    from gugabobo.app import run_here
    from gugabobo.github import Unavailable
    from gugabobo.releases.references import Reference
    from gugabobo.tasks.review import dismissals
    from gugabobo.tasks.review.pull import reviewer_for

    reference = None
    with suppress(Refusal):  # Its advice has forms that a review does not take.
        reference = Reference.parse(name)
    if not (reference and reference.repo):
        raise Refusal("review.bad_name", name=name)
    repo = services.github.repo(reference.repo)
    try:
        pull = await repo.pull(reference.number)
        if dry_run:
            reviewer = await reviewer_for(services, repo, pull, Charge("review"))
            await dismissals.learn_around(services, repo, pull)
            past = await services.db.read(history.recall, pull.repository_id, pull.number)
            reviewer.history = History(dismissed=past.dismissed)
            return await _print_review(services, reviewer, as_json)
    except Unavailable as error:
        raise Refusal("review.github_failed", detail=error) from error
    if not pull.is_open:
        raise Refusal("review.closed", name=name)
    run = await services.db.write(runs.request_by_hand, OPERATOR, pull, again=again)
    if run.status in REVIEWED:
        warn(services.text("review.already"))
    else:
        await run_here(services, run.job_id, QUEUES)
    return _show_runs(services, await services.db.read(_runs_from, run.job_id), as_json)


@app.command()
@command
async def local(
    services: Services,
    base: Annotated[str | None, typer.Argument()] = None,
    as_json: AsJson = False,
) -> None:
    settings = services.settings
    source = LocalSource(Path.cwd(), base)
    # A branch under review could otherwise name the server that gets the reviewer's key.
    if (
        await source.tracks(env := services.source.path)
        and b"GUGABOBO_" in env.read_bytes().upper()
    ):
        raise Refusal("review.tracked_settings")
    meter = Spending(services.db, settings, Charge("review"))
    questions = Questions(_any_model(settings), meter, source, services.redact)
    reviewer = Reviewer(settings, questions, await source.change())
    await _print_review(services, reviewer, as_json, await source.untracked())
