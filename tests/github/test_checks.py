import pytest


@pytest.fixture(params=["checks API", "fine-grained token"])
def pr(request, github, repo):
    github.fine_grained = request.param == "fine-grained token"
    return repo.open_pr()


async def states(api, pr):
    return sorted((check.name, check.state) for check in await api.checks(pr.head_sha))


async def test_runs_and_statuses_make_one_list(api, pr):
    assert await states(api, pr) == []
    pr.check("test (3.12)")
    pr.check("docs", "skipped")
    pr.check("lint", "cancelled")
    pr.check("build", "pending")
    pr.status("lint", "success")
    pr.status("deploy", "error")
    assert await states(api, pr) == [
        ("build", "pending"),
        ("deploy", "failure"),
        ("docs", "skipped"),
        ("lint", "failure"),
        ("lint", "success"),
        ("test (3.12)", "success"),
    ]


async def test_a_newer_run_replaces_its_own_workflows_job_and_no_other(repo, api, pr):
    pr.check("test", "failure")
    repo.workflow_run(pr.head_sha)
    pr.check("test", "success")
    assert await states(api, pr) == [("test", "success")]

    pr.check("test", "failure", workflow="Windows")
    pr.check("test", "success", workflow="macOS")
    assert await states(api, pr) == [("test", "failure"), ("test", "success"), ("test", "success")]


async def test_a_run_without_jobs_is_not_overlooked(repo, api, pr):
    pr.check("test")
    repo.workflow_run(pr.head_sha, "Queued")
    repo.workflow_run(pr.head_sha, "Broken", "startup_failure")
    assert await states(api, pr) == [
        ("Broken", "failure"),
        ("Queued", "pending"),
        ("test", "success"),
    ]


async def test_a_failed_jobs_log_ends_at_its_error(api, pr):
    pr.check("test", "failure", log="noise\n" * 5000 + "\x1b[31mFAILED test_sum\x1b[0m")
    (check,) = await api.checks(pr.head_sha)
    log = await api.failure_log(check, 200)
    assert log.endswith("noise\nFAILED test_sum\n##[error]Process completed with exit code 1.")
    assert len(log) <= 200


async def test_another_app_cannot_cover_a_red_check(repo, api):
    pr = repo.open_pr()
    pr.check("test", "failure", app="other-ci", summary="2 tests failed")
    pr.check("test", "success")
    (red,) = [check for check in await api.checks(pr.head_sha) if check.state == "failure"]
    assert await api.failure_log(red) == "2 tests failed"
