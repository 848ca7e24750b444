"""One view of CI, from check runs, Actions and commit statuses."""

import re
from typing import Any

from gugabobo.errors import Refusal
from gugabobo.github.errors import Rejected
from gugabobo.github.models import Check, WorkflowRun
from gugabobo.github.verbs import Verbs

ACTIONS = "github-actions"
RUN_STATES = {"success": "success", "neutral": "skipped", "skipped": "skipped"}
STATUS_STATES = {"success": "success", "pending": "pending"}
LOG_NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[\d;]*m|\r", re.MULTILINE)


class CheckVerbs(Verbs):
    async def checks(self, sha: str) -> list[Check]:
        """The current checks of a commit.

        A newer run replaces an older one of its name. Two apps, two workflows, or a check and a
        status may share a name, and then both are listed.
        """
        try:
            checks = await self._check_runs(sha)
        except Rejected as error:
            # Fine-grained tokens cannot be given the Checks permission.
            if error.status != 403:
                raise
            checks = await self._jobs(sha)
        statuses = await self._api.pages(f"{self._root}/commits/{sha}/status", key="statuses")
        return sorted([*checks, *map(_status, statuses)], key=lambda check: check.name)

    async def failure_log(self, check: Check, characters: int = 6000) -> str:
        """What a check said, and the lines that lead up to its log's last error."""
        log = ""
        if check.job_id:
            try:
                reply = await self._api.send(
                    "GET", f"{self._root}/actions/jobs/{check.job_id}/logs"
                )
            except Refusal:
                return check.summary[:characters]
            # Clean-up steps follow the failure, and would crowd it out.
            before, mark, after = reply.body.decode(errors="replace").rpartition("##[error]")
            log = before + mark + after.partition("\n")[0] if mark else after
            log = LOG_NOISE.sub("", log[-characters * 8 :]).strip()
        summary = check.summary[: characters // 3 if log else characters]
        return f"{summary}\n{log[len(summary) + 1 - characters :]}".strip()

    async def workflow_runs(
        self, *, branch: str | None = None, status: str | None = None, limit: int = 30
    ) -> list[WorkflowRun]:
        """Newest first. `status` may also be a conclusion, such as "failure"."""
        query = {"branch": branch, "status": status}
        return await self._all(
            WorkflowRun, "/actions/runs", query, key="workflow_runs", limit=limit
        )

    async def _runs_of(self, sha: str) -> list[WorkflowRun]:
        return await self._all(WorkflowRun, "/actions/runs", {"head_sha": sha}, key="workflow_runs")

    async def _check_runs(self, sha: str) -> list[Check]:
        items = await self._api.pages(f"{self._root}/commits/{sha}/check-runs", key="check_runs")
        try:
            runs = await self._runs_of(sha)
        except Rejected:
            runs = []
        # Only the run tells a job's second go from another workflow's job of the same name.
        jobs: dict[int | None, list[Any]] = {run.check_suite_id: [] for run in runs}
        others = {}
        for item in sorted(items, key=lambda item: item["id"]):
            if (suite := (item["check_suite"] or {}).get("id", 0)) in jobs:
                jobs[suite].append(item)
            else:
                others[item["name"], _app(item)] = _check(item, is_job=_app(item) == ACTIONS)
        return [*others.values(), *_current([(run, jobs[run.check_suite_id]) for run in runs])]

    async def _jobs(self, sha: str) -> list[Check]:
        return _current(
            [
                (run, await self._api.pages(f"{self._root}/actions/runs/{run.id}/jobs", key="jobs"))
                for run in await self._runs_of(sha)
            ]
        )


def _current(runs: list[tuple[WorkflowRun, list[Any]]]) -> list[Check]:
    newest: dict[tuple[int, str], Check] = {}
    for run, jobs in sorted(runs, key=lambda pair: pair[0].id):
        checks = [_check(job, is_job=True) for job in sorted(jobs, key=lambda job: job["id"])]
        newest |= {(run.workflow_id, check.name): check for check in checks}
        # A run that is queued, between jobs or unable to start has no job to say so.
        whole = _check(run.model_dump(), is_job=False)
        newest.pop((run.workflow_id, ""), None)
        if whole.state in {"pending", "failure"} - {check.state for check in checks}:
            newest[run.workflow_id, ""] = whole
    return list(newest.values())


def _app(run: dict[str, Any]) -> str:
    return str((run["app"] or {}).get("slug"))


def _check(run: dict[str, Any], *, is_job: bool) -> Check:
    done = run["status"] == "completed"
    output = [run.get("output", {}).get(part) for part in ("title", "summary", "text")]
    return Check.model_validate(
        {
            "name": run["name"],
            "state": RUN_STATES.get(run["conclusion"], "failure") if done else "pending",
            "url": run["html_url"],
            "summary": "\n".join(filter(None, output)),
            "job_id": run["id"] if is_job else None,
        }
    )


def _status(status: dict[str, Any]) -> Check:
    return Check.model_validate(
        {
            "name": status["context"],
            "state": STATUS_STATES.get(status["state"], "failure"),
            "url": status["target_url"],
            "summary": status["description"],
        }
    )
