import asyncio
import subprocess
import sys

import pytest

from gugabobo import fence
from gugabobo.errors import Later
from gugabobo.github import Unavailable
from gugabobo.github.cache import BLOCK_BYTES, Cache, Entry
from gugabobo.github.merging import Merged
from tests.fakes.github import TOKEN, conformance
from tests.needs import need_outside_data
from tests.waiting import until


async def scan(client):
    repos = [client.repo(repo.full_name) for repo in await client.repositories("acme")]
    return sum(map(len, await asyncio.gather(*(repo.open_pulls() for repo in repos))))


async def test_an_unchanged_scan_is_nearly_free_even_after_a_restart(github, connect, repo):
    for n in range(99):
        github.repository(f"quiet-{n}", files={})
    repo.open_pr()
    assert await scan(connect()) == 1

    before = github.charged
    assert await scan(restarted := connect()) == 1
    assert github.charged - before <= 2

    # The first page stays the same, and only its link to a second is new.
    github.repository("zebra").open_pr()
    assert await scan(restarted) == 2


@pytest.mark.parametrize("github", [{}, {"enterprise": True}], indirect=True)
async def test_a_renamed_repository_is_paged_and_written_to(repo, api):
    issue = repo.open_issue()
    for n in range(101):
        issue.comment(str(n))
    repo.rename("site")
    await api.comment(1, "last")
    assert [comment.body for comment in await api.comments(1)][99:] == ["99", "100", "last"]
    assert (await api.info()).full_name == "acme/site"


async def test_a_damaged_cache_is_only_a_miss(repo, api, tmp_path):
    await api.info()
    (entry,) = (tmp_path / "data/cache/github").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert (await api.info()).id == repo.id


def test_the_cache_stays_within_its_bound(tmp_path):
    cache, entry = Cache(tmp_path, 64 * BLOCK_BYTES), Entry("tag", None, b"x" * 3 * BLOCK_BYTES)
    for n in range(100):
        cache.put(str(n), entry)
        assert cache.get(str(n)) == entry
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 64 * BLOCK_BYTES


async def test_a_spent_budget_waits_for_its_reset_and_asks_no_more(github, repo, api):
    repo.open_pr()
    github.charged = github.limit
    for _ in range(2):
        with pytest.raises(Later) as later:
            await api.open_pulls()
        assert 1500 < later.value.seconds <= 1800
    assert len(github.requests) == 1

    assert await api.threads(1) == []
    github.graphql_calls = github.limit
    with pytest.raises(Later, match="graphql"):
        await api.threads(1)


@pytest.mark.parametrize(("retry_after", "seconds"), [(300, 300), (None, 60)])
async def test_a_secondary_limit_stops_every_request(github, api, retry_after, seconds):
    github.limit_secondarily(retry_after=retry_after)
    with pytest.raises(Later) as later:
        await api.comment(1, "Hello")
    assert later.value.seconds == seconds
    with pytest.raises(Later):
        await api.threads(1)
    assert len(github.requests) == 1


@pytest.mark.parametrize(
    "fault", [{"drop": "after"}, {"status": 502}, {"status": 200, "body": b"<"}]
)
async def test_a_write_that_may_have_happened_is_not_repeated(github, repo, api, fault):
    repo.open_issue()
    github.fail("POST", **fault)
    with pytest.raises(Unavailable):
        await api.comment(1, "Hello")
    assert github.count("POST") == 1


async def test_writes_take_turns_but_a_merge_goes_first(github, connect, repo):
    api, pr = connect(GITHUB_WRITE_INTERVAL_SECONDS=60).repo("acme/web"), repo.open_pr()
    comments = [asyncio.create_task(api.comment(1, "Hello")) for _ in range(3)]
    await until(lambda: pr.comments)
    assert isinstance(await api.merge(1, pr.head_sha, base="main"), Merged)
    assert len(pr.comments) == 1
    for task in comments:
        task.cancel()


def test_importing_the_client_loads_no_heavy_library():
    code = (
        "import sys, gugabobo.github.text; print({'httpx', 'jwt', 'markdown_it'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_fake_notices_departures_from_githubs_descriptions():
    need_outside_data("github-openapi.json.gz")
    issues = "/repos/{owner}/{repo}/issues"
    assert conformance.request_misfits("GET", issues, {"state": "merged"}, {})
    assert conformance.request_misfits("POST", issues, {}, {"title": "A", "lables": []})
    assert conformance.response_misfits("POST", issues, 201, {"id": 1})
    assert conformance.query_misfits("{ viewer { nickname } }")


async def test_a_key_in_a_review_thread_is_masked(api, repo):
    pull = repo.open_pr({"app.py": "changed\n"})
    pull.review_comment("app.py", 1, f"It works with {TOKEN}")
    assert "It works with [redacted]" in str(await api.threads(pull.number))


async def test_a_worker_whose_lease_has_run_out_writes_nothing(connect, repo):
    issue = repo.open_issue()
    fence.held_until.set(lambda: 0)
    with pytest.raises(Later, match="lease"):
        await connect().repo(repo.full_name).comment(issue.number, "late")
    assert not issue.comments
