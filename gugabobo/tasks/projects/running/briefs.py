"""A plan, under the policy in force, as the brief that the pipeline takes."""

from gugabobo.config.policy.grants import names
from gugabobo.db import Json
from gugabobo.releases import outcomes
from gugabobo.sandbox import AgentRequest, runtime_for
from gugabobo.sandbox.attempt import skills_note
from gugabobo.tasks.brief import Brief, Material, Trigger
from gugabobo.tasks.fix import producing, prompt
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope


def build(scope: Scope, plan: Plan) -> Brief:
    allowed = scope.terms_of(plan)
    agent, choices = allowed.agent, plan.choices
    words = (agent.instructions.strip() if agent else "", plan.goal, choices.instructions)
    return Brief(
        repo=plan.repo,
        number=plan.number,
        on_pull=bool(plan.head_sha),
        picked_sha=plan.head_sha,
        title=plan.title,
        why=plan.title,
        trigger=Trigger(type=plan.source, user=plan.user, url=plan.trigger_url or plan.url),
        instructions=scope.services.redact("\n\n".join(filter(None, words))),
        material=tuple(Material(source=name, text=text) for name, text in plan.material.items()),
        grant=allowed.grant,
        gated=bool(agent and agent.limits.require_human_approval_for_push),
        issue_labels=plan.issue_labels,
        most_issues=plan.most_issues,
        agent=allowed.agent_id,
        runtime=agent.runtime if agent else None,
        command=agent.command if agent else (),
        model=choices.model or (agent.model if agent else ""),
        skills=agent.skills if agent else (),
        max_turns=choices.max_turns,
        timeout_seconds=choices.timeout_seconds,
        budget_usd=choices.budget_usd,
        by_hand=plan.by_hand,
        announce=plan.announce,
    )


async def preview(scope: Scope, plan: Plan) -> Json:
    """For a dry run: the task, the config with its defaults filled in, and the whole prompt."""
    services, brief = scope.services, build(scope, plan)
    settings, me = services.settings, await services.github.identity()
    model = producing.chain_for(settings, brief)[0]
    lessons = await services.db.read(outcomes.lessons, plan.repository_id)
    told = prompt.instructions(brief, brief.grant, me.login, settings.language)
    told += skills_note([scope.policy.skills[name] for name in brief.skills])
    return {
        "task": plan.model_dump(include={"source", "project", "repo", "number", "title", "url"}),
        "config": {
            "policy": scope.policy.revision,
            "agent": brief.agent,
            "runtime": runtime_for(model, brief.runtime),
            "model": model.model,
            "max_turns": brief.max_turns or AgentRequest.max_turns,
            "timeout_seconds": brief.timeout_seconds or settings.claude_timeout_seconds,
            "budget_usd": brief.budget_usd or settings.runner_budget_usd,
            "grant": names(brief.grant),
            "skills": list(brief.skills),
            "approval_before_push": brief.gated,
        },
        "prompt": services.redact(f"{told}\n\n---\n\n{prompt.task(brief, lessons)}"),
    }
