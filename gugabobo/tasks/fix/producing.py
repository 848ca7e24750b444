"""Execute and verify: the agent edits, the host checks, and failures go back to the agent."""

from collections.abc import Sequence

from gugabobo import llm
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.llm.endpoints import endpoint
from gugabobo.policy import current
from gugabobo.releases import outcomes
from gugabobo.sandbox import (
    AgentRequest,
    AgentResult,
    CheckConfig,
    Ending,
    Verdict,
    Workspace,
    providers_of,
    screen,
)
from gugabobo.spend import Charge, Spending
from gugabobo.tasks import records, transcripts
from gugabobo.tasks.brief import Brief
from gugabobo.tasks.fix import prompt, report
from gugabobo.tasks.fix.tables import Improvement, RunnerStatus
from gugabobo.tasks.fix.work import Work
from gugabobo.tasks.tables import Task

PROVIDER_BY_PREFIX = {"gpt": "openai", "codex": "openai", "deepseek": "deepseek"}


class Unusable(Refusal):
    """The agent's work cannot be published, and another try of the same would not help."""

    def __init__(self, status: RunnerStatus, key: str, *, keep: bool = False, **values: object):
        super().__init__(key, **values)
        self.status = status
        self.keep = keep
        """Whether a retry takes up this patch. Otherwise it starts again."""


def chain_for(settings: Settings, brief: Brief) -> list[llm.Endpoint]:
    """Only work that names no model has a chain to fall back along."""
    providers = providers_of(brief.runtime) if brief.runtime else ()
    if not brief.model:
        chain = [e for e in llm.code_chain(settings) if not providers or e.provider in providers]
        if not chain:
            raise Refusal("fixes.no_model_for_runtime", runtime=brief.runtime)
        return chain
    by_name = (p for prefix, p in PROVIDER_BY_PREFIX.items() if brief.model.startswith(prefix))
    provider = next(by_name, providers[0] if providers else "anthropic")
    model = brief.model if "/" in brief.model else f"{provider}/{brief.model}"
    if not (found := endpoint(settings, model, settings.code_model_timeout_seconds)).key:
        raise Refusal("fixes.no_key_for_model", model=model)
    return [found]


async def produce(work: Work, workspace: Workspace, conflicts: Sequence[str]) -> None:
    """Leaves the change in the workspace and saved. One that ships has passed its checks."""
    lessons = await work.services.db.read(outcomes.lessons, work.repository.id)
    asked = prompt.task(work.brief, lessons, conflicts)
    if work.state.report is not None:
        await workspace.apply(work.state.patch or "")
    elif work.brief.merge_base and not conflicts:
        await _keep(work, workspace, AgentResult(Ending.DONE, "", 0, ""))
    else:
        await _run_agent(work, workspace, asked)
    while work.state.ship and work.publishes_edits and work.has_change:
        await _screen(work, workspace)
        if left := await workspace.unresolved():
            if work.state.repairs >= work.services.settings.fix_max_repairs:
                raise Unusable(RunnerStatus.FAILED, "sandbox.unresolved", paths=", ".join(left))
            await _run_agent(work, workspace, prompt.task(work.brief, lessons, left))
            continue
        verdict = await _verdict(work, workspace)
        if not verdict.failures:
            return
        if work.state.inspected or work.state.repairs >= work.services.settings.fix_max_repairs:
            causes = "; ".join(check.command for check in verdict.failures)
            raise Unusable(
                RunnerStatus.CHECKS_FAILED,
                "fixes.checks_failed",
                keep=work.state.inspected,
                commands=causes,
                output=verdict.feedback[-1500:],
            )
        await _run_agent(work, workspace, prompt.repair(asked, verdict.feedback))


async def _run_agent(work: Work, workspace: Workspace, asked: str) -> None:
    services, brief, task_id = work.services, work.brief, work.state.task_id
    settings = services.settings
    await services.sandbox.require()
    meter = Spending(services.db, settings, Charge("fix", task_id=task_id))
    await meter.admit()
    skills = current(services).skills
    told = prompt.instructions(brief, work.grant, work.identity.login, settings.language)

    async def attempt(model: llm.Endpoint) -> AgentResult:
        spent, step = await work.job.save(_begin_attempt, task_id, model.model)
        request = AgentRequest(
            endpoint=model,
            instructions=services.redact(told),
            prompt=services.redact(asked),
            meter=meter,
            runtime=brief.runtime,
            command=brief.command,
            skills=[skills[name] for name in brief.skills if name in skills],
            max_turns=brief.max_turns or AgentRequest.max_turns,
            timeout=brief.timeout_seconds,
            budget_usd=None if brief.budget_usd is None else max(brief.budget_usd - spent, 0),
            transcript=transcripts.folder(services, task_id) / str(step),
        )
        return await workspace.run_agent(request)

    try:
        answer = await llm.first_in_time(chain_for(settings, brief), attempt)
    except llm.ModelTimeout as error:
        raise Unusable(RunnerStatus.FAILED, "fixes.timed_out", detail=error) from error
    await _keep(work, workspace, answer.output)


def _begin_attempt(tx: Tx, task_id: int, model: str) -> tuple[float, int]:
    """What the task has cost so far, and a number for the attempt's transcript."""
    records.total(tx, task := tx.require(Task, task_id))
    task.model = model
    return task.cost_usd, records.note(tx, task_id, "agent_started", model=model).id


async def _keep(work: Work, workspace: Workspace, result: AgentResult) -> None:
    """Saves what the agent made before anything else can fail, so that it is paid for once."""
    said = report.parse(result.text)
    finished = result.ending == Ending.DONE
    change = await workspace.change()
    patch = work.services.redact(change.patch)
    leaks = any(found.kind == "secret" for found in screen(change, work.services.redact).blocks)
    usable = finished and said.success is not False and not leaks

    def keep(tx: Tx, state: Improvement) -> None:
        state.repairs += state.report is not None
        # A key that the repository already held may stand in the context lines, which must apply.
        state.patch, state.verdict = change.patch if usable else patch, None
        state.report = said.model_dump(mode="json") if usable else None
        state.start_sha, state.produced_at = workspace.head, tx.now
        state.merged_sha = workspace.base if work.brief.merge_base else None
        task = tx.require(Task, state.task_id)
        task.turns += result.turns
        task.reported_success = said.success if finished else False
        detail = {"runtime": result.runtime, "turns": result.turns, "files": len(change.files)}
        records.note(tx, task.id, "agent_ended", ending=result.ending, **detail)

    await work.save(keep)
    if leaks:
        await _screen(work, workspace, keep=False)
    if not usable:
        ending = "gave_up" if finished else result.ending
        raise Unusable(RunnerStatus.FAILED, f"fixes.agent_{ending}", words=said.summary[:1500])


async def _screen(work: Work, workspace: Workspace, *, keep: bool = True) -> None:
    found = screen(await workspace.change(), work.services.redact, work.rules.protected_paths)
    if found.blocks:
        causes = "; ".join(finding.render(work.services.text) for finding in found.blocks[:10])
        raise Unusable(
            RunnerStatus.BLOCKED, "fixes.blocked", keep=keep, causes=causes, id=work.state.id
        )


async def _verdict(work: Work, workspace: Workspace) -> Verdict:
    if work.state.verdict and not (known := Verdict.model_validate(work.state.verdict)).failures:
        return known
    await work.note("checking")
    verdict = await workspace.check(CheckConfig(work.rules.setup, work.rules.checks))

    def keep(tx: Tx, state: Improvement) -> None:
        state.verdict = verdict.model_dump(mode="json")
        failed = [check.command for check in verdict.failures]
        records.note(tx, state.task_id, "checked", proof=verdict.proof, failed=failed)

    await work.save(keep)
    return verdict
