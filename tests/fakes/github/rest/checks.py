"""Check runs, commit statuses and Actions."""

from tests.fakes.github import shapes
from tests.fakes.github.routing import REPO, by_id, route
from tests.fakes.github.shapes import EPOCH, WEB, all_of, ids, links
from tests.fakes.github.topics import Refused

SUITE_OFFSET = 5_000_000
PASSING = ("success", "skipped", "neutral")


def _progress(conclusion):
    return {"status": "completed" if conclusion else "in_progress", "conclusion": conclusion}


def _common(check):
    return ids("CR", check.id) | {
        **_progress(check.conclusion),
        "name": check.name,
        "head_sha": check.sha,
        "url": WEB,
        "html_url": f"{WEB}/runs/{check.id}",
        "started_at": EPOCH,
        "completed_at": check.conclusion and EPOCH,
    }


def _check_run(check):
    output = {"summary": check.summary, "annotations_count": 0, "annotations_url": WEB}
    return _common(check) | {
        **all_of("details_url external_id", None),
        "app": shapes.app(check.app),
        "check_suite": {"id": (check.run or check).id + SUITE_OFFSET},
        "output": output | all_of("title text", None),
        "pull_requests": [],
    }


def _job(check):
    return _common(check) | {
        **links("run check_run"),
        **all_of("runner_id runner_name runner_group_id runner_group_name", None),
        "run_id": check.run.id,
        "workflow_name": check.run.name,
        "head_branch": check.run.branch,
        "labels": [],
        "created_at": EPOCH,
    }


def _conclusion(repo, run):
    results = [check.conclusion for check in repo.check_runs if check.run is run]
    if run.conclusion or not results or None in results:
        return run.conclusion
    return next((result for result in results if result not in PASSING), "success")


def _run(repo, run):
    return ids("WFR", run.id) | {
        **links("jobs logs check_suite cancel rerun artifacts workflow"),
        **_progress(_conclusion(repo, run)),
        **all_of("name display_title path", run.name),
        **all_of("repository head_repository", shapes.repository(repo)),
        **all_of("created_at updated_at", run.created_at),
        **all_of("head_commit pull_requests", None),
        "html_url": f"{WEB}/{repo.full_name}/actions/runs/{run.id}",
        "workflow_id": shapes.number_for(run.name),
        "check_suite_id": run.id + SUITE_OFFSET,
        "head_sha": run.sha,
        "head_branch": run.branch,
        "run_number": run.id,
        "event": "pull_request",
    }


@route("GET", REPO + "/commits/{ref}/check-runs")
def check_runs(call):
    if call.github.fine_grained:
        raise Refused(403, "Resource not accessible by personal access token")
    sha = call.commit()
    checks = [check for check in call.repo.check_runs if check.sha == sha]
    # GitHub's order says nothing of which is newer.
    checks.sort(key=lambda check: shapes.number_for(str(check.id)))
    return call.wrapped_page("check_runs", checks, _check_run)


@route("GET", REPO + "/commits/{ref}/status")
def combined_status(call):
    statuses = list(call.repo.statuses.get(sha := call.commit(), {}).values())
    states = {status["state"] for status in statuses}
    state = "success" if states == {"success"} else "pending"
    rest = {"node_id": "SC", "url": WEB, "target_url": None, "avatar_url": None} | shapes.DATES
    return call.wrapped_page("statuses", statuses, lambda status: status | rest) | {
        **links("commit"),
        "state": "failure" if states & {"failure", "error"} else state,
        "sha": sha,
        "repository": shapes.repository(call.repo),
    }


@route("GET", REPO + "/actions/runs")
def runs(call):
    repo, query = call.repo, call.query
    matching = [
        run
        for run in reversed(repo.workflow_runs)
        if (query.get("head_sha", run.sha), query.get("branch", run.branch))
        == (run.sha, run.branch)
        and ("status" not in query or query["status"] in _progress(_conclusion(repo, run)).values())
    ]
    return call.wrapped_page("workflow_runs", matching, lambda run: _run(repo, run))


@route("GET", REPO + "/actions/runs/{run_id}/jobs")
def jobs(call):
    run = by_id(call.repo.workflow_runs, call.parts["run_id"])
    return call.wrapped_page("jobs", [c for c in call.repo.check_runs if c.run is run], _job)


@route("GET", REPO + "/actions/jobs/{job_id}/logs")
def log(call):
    check = by_id([check for check in call.repo.check_runs if check.run], call.parts["job_id"])
    failed = ["##[error]Process completed with exit code 1."] * (check.conclusion == "failure")
    lines = [*check.log.splitlines(), *failed, "Post job cleanup."]
    stamped = "".join(f"2024-01-01T00:00:00.0000000Z {line}\n" for line in lines)
    call.redirect_to_storage(stamped.encode("utf-8-sig"))
