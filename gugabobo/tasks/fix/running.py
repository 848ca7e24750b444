"""A coding task from end to end: prepare, execute, verify, publish, record."""

from gugabobo import maintenance
from gugabobo.config import Settings
from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.jobs import Job, control
from gugabobo.locales import Catalog
from gugabobo.messaging import outbox
from gugabobo.plumbing import one_line
from gugabobo.sandbox import Verdict, Workspace
from gugabobo.services import Services
from gugabobo.spend import BudgetSpent
from gugabobo.spend.ledger import day_of
from gugabobo.tasks import records
from gugabobo.tasks.fix import (
    actions,
    gates,
    improvements,
    issues,
    producing,
    proposals,
    publishing,
)
from gugabobo.tasks.fix.sweeping import workspace_name
from gugabobo.tasks.fix.tables import Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.fix.work import Work
from gugabobo.tasks.tables import Task, TaskStatus, item_name

WITH_A_CAUSE = (RunnerStatus.CHECKS_FAILED, RunnerStatus.BLOCKED)


async def run(services: Services, job: Job) -> None:
    state = await job.save(_begin, services.settings, job.args["improvement_id"])
    work = await Work.open(services, job, state)
    if work.pull and not work.pull.is_open:
        raise Refusal("releases.not_open", name=item_name(work.brief.repo, work.pull.number))
    await _require_wanted(work)
    start = state.start_sha if state.report else None
    if work.pull and work.pull.from_fork:
        start = start or work.brief.picked_sha
    start = start or (work.pull.head_sha if work.pull else work.base_branch)
    base = work.base_branch if work.pull else None
    name = workspace_name(state.id)
    try:
        async with services.sandbox.workspace(work.remote, start, name=name, base=base) as space:
            await _work_in(work, space)
    except producing.Unusable as unusable:
        await work.save(_spoil, unusable)
        raise
    except BudgetSpent as spent:
        if work.brief.by_hand:
            raise
        await work.save(_postpone, services.settings)
        raise Later(spent.seconds, str(spent)) from spent


async def _require_wanted(work: Work) -> None:
    """While a fix waits for an owner, its turn or a retry, the reasons for it can go."""
    repo, number = work.brief.repo, work.brief.number
    if not number or work.brief.trigger.type != "issue":
        return
    names = (repo, work.repository.full_name)
    if not any(issues.may_fix(work.services.settings, name) for name in names):
        raise Refusal("fixes.not_listed", repo=repo)
    if other := await work.services.db.read(improvements.open_fix, repo, number, but=work.state.id):
        raise Refusal("fixes.issue_has_pull", name=item_name(repo, number), url=other.url)
    if rival := await work.services.db.read(improvements.rival_of, work.state):
        raise Refusal("projects.note_under_way", subject=item_name(repo, number), task=rival)
    if not work.state.report and not (await work.repo.issue(number)).is_open:
        raise Refusal("fixes.issue_closed", name=item_name(repo, number))


def _begin(tx: Tx, settings: Settings, improvement_id: int) -> Improvement:
    state = tx.require(Improvement, improvement_id)
    if state.approval_status != PlanStatus.APPROVED:
        raise Refusal("fixes.not_approved", id=state.id)
    if not state.brief["by_hand"]:
        maintenance.wait_while_paused(tx, settings)
    maintenance.require_running(tx, settings)
    if state.report is None:
        state.forget_work()
    improvements.move(tx, state, RunnerStatus.RUNNING)
    records.note(tx, records.start(tx, state.task_id).id, "started", branch=state.branch_name)
    return state


async def _work_in(work: Work, workspace: Workspace) -> None:
    conflicts = []
    if work.brief.merge_base:
        conflicts = await workspace.merge(work.state.merged_sha or work.base_branch)
    await producing.produce(work, workspace, conflicts)
    status = RunnerStatus.CHANGES_READY if work.has_change else RunnerStatus.NO_CHANGES
    published = None
    if work.state.ship:
        if work.has_change and not work.publishes_edits:
            status = RunnerStatus.REFUSED
            await actions.refuse(work, Grant.PUSH, Refusal("fixes.not_granted"))
        elif work.has_change:
            if not await _cleared_to_push(work, workspace):
                return
            published = await publishing.publish(work, workspace)
            if work.brief.revises:
                await actions.explain_revision(work, published)
            status = RunnerStatus.PUSHED
            if published.seen and not work.pull:
                status = RunnerStatus.PR_OPEN
                await proposals.withdraw(work, published.seen.pull.number)
        await actions.perform_all(work)
    await work.job.commit(_finish, work, status, published)


async def _cleared_to_push(work: Work, workspace: Workspace) -> bool:
    """If not, the job has ended, and the owner's answer starts another."""
    services = work.services
    if not work.is_gated or await services.db.read(gates.may_push, services.settings, work.state):
        return True
    change = await workspace.change()
    lines = [
        services.text("releases.card_changes", changes=one_line(work.report.summary)),
        services.text(
            "releases.card_size",
            files=len(change.files),
            added=change.added,
            removed=change.removed,
        ),
        publishing.proof_line(work, Verdict.model_validate(work.state.verdict)),
        *(f"⚠️ {one_line(flag)}" for flag in (await publishing.flags_of(work, workspace))[:5]),
    ]

    def ask(tx: Tx) -> None:
        state = tx.require(Improvement, work.state.id)
        patch = services.redact(change.patch) or "\n"
        gates.ask_to_push(tx, services.settings, state, "\n".join(lines), patch)

    await work.job.commit(ask)
    return False


def _finish(
    tx: Tx, work: Work, status: RunnerStatus, published: publishing.Published | None
) -> None:
    state = tx.require(Improvement, work.state.id)
    state.inspected |= status == RunnerStatus.CHANGES_READY
    if published:
        publishing.record(tx, work, published)
        if published.seen and not work.pull:
            state.pr_number = published.seen.pull.number
    improvements.move(tx, state, status)
    summary = work.report.summary
    task = records.finish(tx, state.task_id, TaskStatus.DONE, outcome=status, summary=summary)
    if status == RunnerStatus.NO_CHANGES:
        state.report = None
    if not (published and publishing.brings_card(work, published)):
        _announce(tx, work.services.settings, state, task)


def _spoil(tx: Tx, state: Improvement, unusable: producing.Unusable) -> None:
    """The patch stays, to be looked at. With no report, it is not taken up again."""
    improvements.move(tx, state, unusable.status)
    if not unusable.keep:
        state.report = None


def _postpone(tx: Tx, state: Improvement, settings: Settings) -> None:
    improvements.move(tx, state, RunnerStatus.QUEUED)
    waits = Catalog(settings.language)("fixes.waits_for_budget")
    outbox.notify_owners_once(tx, settings, waits, topic=f"budget:fixes:{day_of(tx, settings)}")


def _announce(tx: Tx, settings: Settings, state: Improvement, task: Task) -> None:
    if state.brief["announce"]:
        text, summary = Catalog(settings.language), task.summary
        if state.runner_status == RunnerStatus.CHECKS_FAILED:
            summary = summary.partition("\n")[0]  # The checks' log follows.
        message = text(
            "fixes.ended",
            name=task.name,
            outcome=text(f"fixes.status_{state.runner_status}"),
            summary=one_line(summary, 800),
            id=state.id,
        )
        if state.runner_status == RunnerStatus.FAILED:
            message += "\n" + text("fixes.try_again", id=state.id)
        outbox.notify_owners(tx, settings, message, topic=f"task:{task.id}")


async def give_up(services: Services, job: Job) -> None:
    failure = job.args["failure"]

    def record(tx: Tx) -> None:
        state = tx.require(Improvement, job.args["improvement_id"])
        if control.has_run_again(tx, failure):
            return
        status = state.runner_status if state.runner_status in WITH_A_CAUSE else RunnerStatus.FAILED
        status = RunnerStatus.CANCELLED if failure["cancelled"] else status
        improvements.move(tx, state, status, failure["error"])
        task = records.give_up(tx, state.task_id, failure)
        task.outcome = status
        if not failure["cancelled"]:
            _announce(tx, services.settings, state, task)

    await job.commit(record)
