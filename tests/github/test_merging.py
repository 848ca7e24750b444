import pytest

from gugabobo.github import Unavailable
from gugabobo.github.merging import Merged, Moved, NotYet, Queued, Refused


async def merge(api, pr, sha=None):
    return await api.merge(pr.number, sha or pr.head_sha, base="main")


@pytest.mark.parametrize(
    ("rules", "method"),
    [
        ({}, "squash"),
        ({"merge_methods": ("merge",)}, "merge"),
        ({"ruleset_methods": ("rebase",)}, "rebase"),
    ],
)
async def test_a_merge_uses_an_allowed_method_and_closes_its_issue(repo, api, rules, method):
    vars(repo).update(rules)
    issue = repo.open_issue()
    pr = repo.open_pr({"new.txt": "new\n"}, body="Closes #1")
    repo.commit({"other.txt": "other\n"})
    assert await merge(api, pr) == Merged(repo.head_sha)
    assert (pr.merge_method, issue.state) == (method, "closed")
    assert repo.paths() == ["app.py", "new.txt", "other.txt"]


async def test_a_push_or_a_retarget_stops_the_merge(github, repo, api):
    pushed, retargeted = repo.open_pr(), repo.open_pr()
    shown = pushed.head_sha
    pushed.push()
    repo.set_branch("dev")
    retargeted.retarget("dev")
    assert await merge(api, pushed, shown) == await merge(api, retargeted) == Moved()
    assert not github.writes


async def test_a_push_at_the_last_moment_stops_the_merge(github, repo, api):
    pr = repo.open_pr()
    github.before("PUT .*/merge", pr.push)
    assert await merge(api, pr) == Moved()
    assert not pr.merged


async def test_a_push_at_the_last_moment_stays_out_of_the_merge_queue(github, repo, api):
    repo.merge_queue, pr = True, repo.open_pr()
    github.before("PUT .*/merge-async$", pr.push)
    assert await merge(api, pr) == Moved()
    assert not pr.queued


async def test_a_merge_whose_answer_was_lost_is_not_sent_again(github, repo, api):
    pr = repo.open_pr()
    github.fail("PUT .*/merge", drop="after")
    with pytest.raises(Unavailable):
        await merge(api, pr)
    assert await merge(api, pr) == Merged(pr.merged_sha)
    assert github.count("PUT") == 1


async def test_passing_and_lasting_refusals_are_told_apart(github, repo, api):
    clean, draft, closed = repo.open_pr(), repo.open_pr(draft=True), repo.open_pr()
    conflicting = repo.open_pr({"app.py": "theirs\n"})
    repo.commit({"app.py": "ours\n"})
    closed.close()
    assert await merge(api, draft) == Refused("draft")
    assert await merge(api, closed) == Refused("closed")
    conflicting.computing = 2
    assert isinstance(await merge(api, conflicting), NotYet)
    assert await merge(api, conflicting) == Refused("conflict")

    github.fail("PUT", status=405, json={"message": "Base branch was modified."})
    assert await merge(api, clean) == NotYet(under_way=False)
    repo.protection = "At least 1 approving review is required."
    assert await merge(api, clean) == Refused("blocked", repo.protection)
    assert not repo.merges


async def test_a_merge_queue_is_joined_which_is_not_yet_a_merge(repo, api):
    repo.merge_queue = True
    pr = repo.open_pr()
    assert await merge(api, pr) == Queued()
    assert (pr.queued, pr.merged) == (True, False)
    pr.merge()
    assert await merge(api, pr) == Merged(pr.merged_sha)


async def test_a_stack_merges_from_the_bottom_and_takes_nothing_along(repo, api):
    bottom = repo.open_pr()
    top = repo.open_pr(base=bottom.branch)
    top.stack_on(bottom)
    assert await api.merge(2, top.head_sha, base=bottom.branch) == Refused("stacked")
    assert not repo.merges
    assert await merge(api, bottom) == Merged(bottom.merged_sha)
    assert not top.merged
    assert await merge(api, top) == Merged(top.merged_sha)
