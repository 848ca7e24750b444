"""What naming a pull request does to its record."""

import os
from functools import partial

from gugabobo.approvals import Approval
from gugabobo.jobs import enqueue
from gugabobo.releases import pulls
from gugabobo.releases.tables import PullRequest, Reflection
from gugabobo.tasks.fix import improvements
from tests.waiting import until


async def test_only_asking_to_merge_takes_back_a_rejection(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    await world.start()
    await world.cli("pr", "reject-merge", pr.reference)
    await world.settle()
    owner.read = len(owner.messages)

    for words in ("/unapprove", "/reject"):
        assert "has been rejected" in await owner.asks(f"{words} {pr.reference}")
    await owner.says(f"/diff {pr.reference}")
    await until(lambda: any(message.files for message in owner.messages))
    await owner.says(f"/merge {pr.reference}@0000000")
    await owner.message_with("Nothing was approved")
    await world.cli("pr", "approve-merge", pr.reference, stdin="n\n", ok=False)
    assert [row.status for row in world.rows(PullRequest)] == ["rejected"]

    await owner.says(f"/merge {pr.reference}")
    await owner.message_with(f"Commit: {pr.head_sha[:7]}")


async def test_rejecting_gives_up_one_that_github_no_longer_shows(world, repo):
    pr = repo.open_pr({"a": "1"})
    await world.cli("pr", "approve-merge", pr.reference, stdin="n\n", ok=False)
    world.github.fail("GET .*/pulls/", times=99, status=404, json={"message": "Not Found"})
    await world.cli("pr", "sync", "1", ok=False)
    assert [row.status for row in world.rows(PullRequest)] == ["open"]
    await world.cli("pr", "reject-merge", pr.reference)
    assert [row.status for row in world.rows(PullRequest)] == ["rejected"]


async def test_approving_warns_of_a_revision_that_the_merge_would_cancel(world, repo):
    pr = repo.open_pr({"a": "1"})
    lane = pulls.branch_lane("acme/web", pr.number)
    await world.db.write(enqueue, improvements.RUN, lane=lane)
    told = await world.cli("pr", "approve-merge", pr.reference, "--sha", pr.head_sha)
    assert "the merge will cancel it" in told.stdout


async def test_a_sync_sees_that_a_closed_one_was_reopened_and_merged(world, repo):
    pr = repo.open_pr({"a": "1"})
    await world.cli("pr", "show", pr.reference)
    for steps, status in (([pr.close], "closed"), ([pr.reopen, pr.merge], "merged")):
        for step in steps:
            step()
        assert (await world.cli("pr", "sync", 1, "--json")).json["status"] == status
        assert [row.outcome for row in world.rows(Reflection)] == [status]


async def test_a_number_with_a_hash_is_githubs_and_a_bare_one_is_the_records(world, repo):
    first, second = repo.open_pr({"a": "1"}), repo.open_pr({"b": "1"})
    for pr in (second, first):
        await world.cli("pr", "show", pr.reference)
    shown = [(await world.cli("pr", "show", name, "--json")).json for name in ("#2", "2")]
    assert [each["number"] for each in shown] == [2, 1]
    missed = (await world.cli("pr", "show", "11", ok=False)).stderr
    assert "owner/repo#11" in missed and "pull_requests" not in missed
    missed = (await world.cli("pr", "show", f"{repo.full_name}#11", ok=False)).stderr
    assert f"{repo.full_name}#11" in missed and "/repos/" not in missed


def at_a_terminal(typed):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    os.dup2(terminal, 0)


async def test_a_number_with_two_readings_is_explained_and_a_terminal_is_asked(world, repo):
    first, second = repo.open_pr({"a": "1"}), repo.open_pr({"b": "1"})
    for pr in (second, first):
        assert "Note" not in (await world.cli("pr", "show", pr.reference)).output
    assert f"which is {first.reference}" in (await world.cli("pr", "show", 2)).stderr

    for verb in ("approve-merge", "reject-merge"):
        asked = await world.cli("pr", verb, 2, prelude=partial(at_a_terminal, b"n\n"), ok=False)
        assert f"write {first.reference}" in asked.stderr
        assert f"Do you mean {second.reference}" in asked.stdout
    assert [row.status for row in world.rows(PullRequest)] == ["open", "open"]

    await world.cli("pr", "reject-merge", 2, prelude=partial(at_a_terminal, b"y\n"))
    assert [row.status for row in world.rows(PullRequest)] == ["rejected", "open"]
    assert f"write {second.reference}" in (await world.cli("pr", "reject-merge", 1)).stderr
    assert [row.status for row in world.rows(PullRequest)] == ["rejected", "rejected"]


async def test_a_change_of_mind_holds_though_the_rejection_had_yet_to_be_recorded(world, repo):
    pr, owner, answered = repo.open_pr({"a": "1"}), world.owner(), []
    pr.check("test")
    await world.start(merge_poll_seconds=600)
    await owner.says(f"/merge {pr.reference}")
    await owner.message_with("Commit: ")
    await world.settle()

    looks = f"GET .*/pulls/{pr.number}$"
    hold = world.github.fail(looks, held_until=lambda: answered)
    await owner.says(f"/reject {pr.reference}")
    await until(lambda: not hold.times)
    await owner.says(f"/merge {pr.reference}@{pr.head_sha[:7]}")
    answered.append(await owner.message_with("I will merge this commit"))
    await until(lambda: pr.merged)


async def test_a_repository_needs_no_organisation_unless_two_share_its_name(world, repo):
    namesake = world.github.repository("web", owner="other")
    ours, theirs, owner = repo.open_pr({"a": "1"}), namesake.open_pr({"b": "1"}), world.owner("qq")
    await world.start(language="zh", github_issue_auto_fix_repositories="other/web")
    assert "没有等待批准" in await owner.asks("同意合并 web#1")
    await owner.says(f"同意合并 {ours.reference}")
    await owner.message_with("请先看")
    asked = await owner.asks("同意合并 we#1")
    assert "哪一个" in asked and ours.reference in asked
    assert "acme" not in await owner.asks("同意合并 we#1", group=world.qq.group(9), mention=True)
    assert f"已批准 {ours.reference}" in await owner.asks("同意合并Ｗeb＃1")

    await owner.says(f"同意合并 {theirs.reference}")
    await owner.message_with("请先看")
    for words in ("同意合并 web#1", "拒绝合并 web#1：太大"):
        asked = await owner.asks(words)
        assert "哪一个" in asked and ours.reference in asked and theirs.reference in asked
    assert [card.status for card in world.rows(Approval)] == ["approved", "pending"]

    await owner.says(f"拒绝合并 {theirs.reference}：太大")
    (reflection,) = await until(lambda: world.rows(Reflection))
    assert reflection.lessons.endswith("没有被采纳。\n维护者说：\n- 太大")


async def test_a_revision_that_quotes_the_receipt_of_an_approval_gets_a_hint(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    await world.start()
    await owner.says(f"/merge {pr.reference}")
    await owner.says("/merge", quote=await owner.message_with("Commit: "))
    await owner.says(
        "改一下：make it 2", quote=await owner.message_with("I will merge this commit")
    )
    await owner.message_with("I have changed nothing")
    note = await owner.asks(f"a release note for {pr.reference}")
    assert "echo" in await owner.asks("改一下：shorter", quote=note)


async def test_syncing_all_names_each_pull_request_that_it_could_not_read(world, repo):
    for pr in (repo.open_pr({"a": "1"}), repo.open_pr({"b": "1"})):
        await world.cli("pr", "sync", pr.reference)
    world.github.fail("GET .*/pulls/2$", status=403, json={"message": "Not accessible"})
    told = await world.cli("pr", "sync-all", "--json", ok=False)
    assert len(told.json) == 2
    assert "acme/web#2: " in told.stderr and "acme/web#1" not in told.stderr


async def test_the_terminal_prints_what_a_chat_would_attach(world, repo):
    pr = repo.open_pr({"a": "a new line\n"})
    assert "+a new line" in (await world.cli("chat", f"/diff {pr.reference}")).stdout


async def test_a_link_may_be_to_a_tab_or_a_comment_but_not_to_one_commit(desk):
    world, pr, owner = desk.world, desk.repo.open_pr({"a": "1"}), desk.world.owner()
    link = f"https://github.test/acme/web/pull/{pr.number}"
    await world.start(github_review_enabled=False)
    for tail in ("#issuecomment-9", "/files?w=1&diff=split#diff-0a1bR3"):
        assert "Shall" in await owner.asks(f"fix {link}{tail}")
        assert pr.head_sha[:7] in await owner.asks(f"/diff {link}{tail}")
        assert (await owner.next_message()).files
    for tail in (f"/commits/{pr.head_sha}", f"@{pr.head_sha}?", "#2"):
        await owner.asks(f"/merge {link}{tail}")
    await owner.asks(f"/merge {pr.reference}#no")
    assert {card.kind for card in world.rows(Approval)} == {"handover"} and not world.models.calls
