"""Who the bot is on GitHub, and whether each repository that it changes is ready for it."""

from collections.abc import AsyncIterator
from contextlib import suppress

from gugabobo.config.policy import Policy
from gugabobo.errors import Refusal
from gugabobo.github.client import Repo
from gugabobo.messaging import Finding
from gugabobo.policy.sync import as_written
from gugabobo.releases.decision import is_job
from gugabobo.releases.references import named_repositories
from gugabobo.services import Services

RUNS_LOOKED_AT = 3


async def identity(services: Services) -> AsyncIterator[Finding]:
    settings, text, github = services.settings, services.text, services.github
    if not (settings.github_configured or settings.github_organization):
        return
    yield Finding(True, text("doctor.github", login=(await github.identity()).login))
    if (scopes := await github.scopes()) is not None and not {"repo", "public_repo"} & scopes:
        yield Finding(False, text("doctor.no_scope"), text("doctor.github_remedy"))
    if owner := settings.github_organization:
        count = len(await github.repositories(owner))
        remedy = "" if count else text("doctor.github_remedy")
        yield Finding(count > 0, text("doctor.visible", owner=owner, count=count), remedy)
    else:
        yield Finding(True, text("doctor.no_organisation"))


async def repositories(services: Services) -> AsyncIterator[Finding]:
    settings, text, policy = services.settings, services.text, Policy()
    if not settings.github_configured:
        return
    with suppress(Refusal):  # The policy's own check gives the cause.
        policy = await as_written(services)
    for name in sorted(named_repositories(settings, policy)):
        try:
            async for finding in _repository(services, name, policy):
                yield finding
        except Refusal as refusal:
            cause = f"{name}: {refusal.render(text)}"
            yield Finding(False, cause, text("doctor.repositories_remedy"))


async def _repository(services: Services, name: str, policy: Policy) -> AsyncIterator[Finding]:
    text, repo = services.text, services.github.repo(name)

    def verdict(ok: bool, key: str, **values: object) -> Finding:
        if ok:
            return Finding(True, text(f"doctor.{key}", repo=name, **values))
        cause = text(f"doctor.no_{key}", repo=name, **values)
        return Finding(False, cause, text(f"doctor.{key}_remedy"))

    branch = (await repo.info()).default_branch
    # An App is no collaborator: its permissions are those of its installation.
    may_write = True
    if services.settings.github_auth != "app":
        may_write = await repo.can_write((await services.github.identity()).login)
        yield verdict(may_write, "write")
    if wanted := policy.labels_people_apply(name):
        present = {label.casefold() for label in await repo.labels()}
        missing = sorted(label for label in wanted if label.casefold() not in present)
        key = "new_labels" if missing and may_write else "labels"
        yield verdict(may_write or not missing, key, names=", ".join(missing or sorted(wanted)))
    if required := policy.repo(name).required_checks:
        missing = await _never_run(repo, branch, list(required))
        yield verdict(not missing, "check", names=", ".join(missing or required))


async def _never_run(repo: Repo, branch: str, missing: list[str]) -> list[str]:
    """A check that runs on pull requests alone never shows on the branch."""
    commits = [await repo.branch_sha(branch)]
    with suppress(Refusal):
        commits += [run.head_sha for run in await repo.workflow_runs(limit=RUNS_LOOKED_AT)]
    commits += [pull.head_sha for pull in (await repo.open_pulls())[:RUNS_LOOKED_AT]]
    for commit in dict.fromkeys(filter(None, commits)):
        if missing:
            checks = await repo.checks(commit)
            missing = [name for name in missing if not any(is_job(c, name) for c in checks)]
    return missing
