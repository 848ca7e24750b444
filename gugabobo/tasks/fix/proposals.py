"""A pull request that changes no code: it holds a statement of what an improvement is to do."""

from sqlalchemy import select

from gugabobo import maintenance
from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.releases import outcomes, pulls
from gugabobo.releases.tables import PROPOSAL, PullRequest
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements, publishing, steering
from gugabobo.tasks.fix.tables import Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.fix.work import Work
from gugabobo.tasks.tables import Outcome, TaskStatus, item_name

UNDER_WAY = (RunnerStatus.QUEUED, RunnerStatus.RUNNING, RunnerStatus.AWAITING_APPROVAL)


async def propose(services: Services, job: Job) -> None:
    def load(tx: Tx) -> Improvement:
        maintenance.require_running(tx, services.settings)
        state = tx.require(Improvement, job.args["improvement_id"])
        if refusal := steering.why_not_run(tx, state):
            raise refusal
        return state

    state = await services.db.read(load)
    work, text = await Work.open(services, job, state), services.text
    if Grant.OPEN_PR not in work.grant:
        raise Refusal("fixes.not_granted")
    branch, path = f"{state.branch_name}{PROPOSAL}", f"improvements/{state.id}.md"
    title = publishing.headline(work, text("fixes.proposal_title", title=work.brief.title))
    about = {"id": state.id, "scope": state.scope or "-", "risk": state.risk or "-"}
    document = publishing.public(work, text("fixes.proposal", **about, why=work.brief.why))
    if not (pull := await publishing.own_pull(work, branch)):
        if not await work.repo.branch_sha(branch):
            await work.repo.create_branch(branch, (await work.repo.commit(work.base_branch)).sha)
        if await work.repo.file(path, branch) != document.encode():
            await work.repo.put_file(path, document.encode(), branch=branch, message=title)
        pull = await publishing.open_pull(work, branch, title, document)
    elif not pull.is_open:
        raise Refusal("releases.not_open", name=item_name(pull.repository, pull.number))
    seen = await pulls.look(services, pull.repository, pull.number)
    changes = text("fixes.proposal_changes", path=path)
    published = publishing.Published(
        pull.head_sha, changes, text("sandbox.proof_unchecked"), seen=seen
    )

    def record(tx: Tx) -> None:
        row = tx.require(Improvement, state.id)
        if is_rejected := row.approval_status == PlanStatus.REJECTED:  # while it was being opened
            (tracked := pulls.track(tx, seen)).rejected = True
            pulls.follow(tx, tracked.id)
        publishing.record(tx, work, published)
        if not is_rejected and row.runner_status not in UNDER_WAY:
            improvements.move(tx, row, RunnerStatus.PR_OPEN)
            records.requeue(tx, state.task_id)  # which drops the cause of an earlier failure
            records.finish(tx, state.task_id, TaskStatus.DONE, outcome=Outcome.PROPOSED)

    job.result = {"url": pull.html_url, "number": pull.number}
    await job.commit(record)


async def withdraw(work: Work, shipped: int) -> None:
    """Closes the proposal, if there is one, for the pull request with the code. Safe to repeat."""
    services, settings = work.services, work.services.settings
    made = select(PullRequest).filter_by(improvement_id=work.state.id)
    made = made.where(PullRequest.head_branch.endswith(PROPOSAL))
    for row in await services.db.read(lambda tx: tx.scalars(made).all()):
        pull = await work.repo.pull(row.number)
        # Our record first, or the close could be seen and taken for a maintainer's no.
        if pull.is_open and await work.job.save(outcomes.replace, settings, row.id, shipped):
            note = services.text("releases.replaced_by", number=shipped)
            await work.repo.update_pull(row.number, body=f"{note}\n\n{pull.body}", state="closed")
