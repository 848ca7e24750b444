"""Cards, approvals and the gate, on pull requests that people opened."""

import time
from datetime import timedelta

import pytest

from gugabobo.approvals import Approval
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.people.tables import AuditEntry
from gugabobo.releases.tables import PullRequest, Reflection
from tests.waiting import until


async def card_for(owner, pr):
    """Addressing a pull request imports it."""
    await owner.says(f"同意合并 {pr.repo.full_name}#{pr.number}")
    card = await owner.message_with(f"Commit: {pr.head_sha[:7]}")
    assert "look at the card" in await owner.next_message()
    return card


async def test_the_gate_wants_the_required_check_and_nothing_red(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    pr.status("coverage")
    world.github.fine_grained = True
    await world.start()
    await card_for(owner, pr)
    assert "Approved" in await owner.asks("  批准合并！")
    assert "does not have the required check yet: test" in await owner.next_message()

    pr.check("test (3.11)", "failure")
    assert "did not pass: test (3.11)" in await owner.next_message()
    pr.check("lint", "failure")
    pr.check("test (3.12)")
    pr.check("test (3.11)")
    await world.settle()
    await world.bot.kill()
    await world.start()
    await world.cli("pr", "sync-all")
    assert not pr.merged and not owner.unread

    def hours_pass(tx):
        tx.require(Approval, 1).decided_at -= timedelta(hours=4)

    pr.check("lint", "pending")
    await world.cli("pr", "sync-all")
    assert not owner.unread
    await world.db.write(hours_pass)
    assert "have not finished: lint" in await owner.next_message()

    pr.check("lint")
    assert "Merged acme/web#1" in await owner.next_message()
    assert repo.merges == [(1, pr.head_sha, "main")]
    assert [row.outcome for row in world.rows(Reflection)] == ["merged"]
    audited = {(row.action, row.target) for row in world.rows(AuditEntry)}
    assert {("merge.approved", pr.reference), ("pull.merged", pr.reference)} <= audited


async def test_linked_words_approve_only_what_they_lead_to(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner("telegram")
    await world.start()
    await card_for(owner, pr)
    [url] = [row.url for row in world.rows(PullRequest)]
    for words in ("同意合并 #1", "拒绝合并 #1"):
        for elsewhere in (url.replace("/web/", "/api/"), f"{url}5"):
            assert f"hides a link to {elsewhere}" in await owner.asks(
                words, links={"#1": elsewhere}
            )
    assert [card.status for card in world.rows(Approval)] == ["pending"]
    assert "Approved" in await owner.asks("同意合并 #1", links={"#1": f"{url}/files"})
    await owner.message_with("required check")
    await owner.asks("拒绝合并：same as that", links={"that": f"{url}5"})
    assert [card.status for card in world.rows(Approval)] == ["rejected"]


async def test_a_push_or_a_retarget_voids_the_approval(world, repo):
    repo.commit({"dev": "1"}, branch="dev")
    pr, owner = repo.open_pr({"a": "1"}, base="dev"), world.owner("qq")
    world.owner()
    await world.start()
    await card_for(owner, pr)
    await owner.asks("同意合并")
    pr.retarget("main")
    pr.check("test")
    assert "→ main" in await owner.message_with("changed from dev to main")
    assert "has changed to main" in await owner.asks(f"/merge 1@{pr.head_sha[:7]}")

    pr.push({"b": "2"})
    pr.check("test")
    await owner.message_with("There is a new commit")
    assert "only just changed" in await owner.asks("同意合并")
    await world.settle()
    assert not pr.merged
    assert "Approved" in await owner.asks("同意合并")
    await until(lambda: pr.merged)
    assert repo.merges == [(1, pr.head_sha, "main")]


async def test_a_reply_written_before_the_card_does_not_approve_it(world, repo, monkeypatch):
    pr, owner = repo.open_pr({"a": "1"}), world.owner("qq")
    world.owner()
    await world.start(prelude=no_time_to_read)
    await card_for(owner, pr)
    pr.push({"b": "2"})
    pr.check("test")
    await owner.message_with("There is a new commit")
    with monkeypatch.context() as clock:
        an_hour_ago = time.time() - 3600
        clock.setattr(time, "time", lambda: an_hour_ago)
        await owner.says("同意合并")
    assert "only just changed" in await owner.next_message()
    assert not pr.merged


def no_time_to_read():
    from gugabobo.chat import addressing

    addressing.UNREAD *= 0


async def test_with_several_cards_the_bot_never_guesses(world, repo):
    other = world.github.repository("api", files={"README": "x"}, ci={"test": "success"})
    first, second, third = (
        repo.open_pr({"a": "1"}),
        repo.open_pr({"b": "1"}),
        other.open_pr({"c": "1"}),
    )
    first.check("test")
    owner, group = world.owner(), world.telegram.group(-1005)
    world.owner("qq")
    await world.start()
    cards = [await card_for(owner, pr) for pr in (first, second, third)]
    assert "acme/web#1, acme/api#1" in await owner.asks("/merge 1")

    await owner.says("拒绝合并", group=group)
    await owner.says("同意合并", forwarded=True, quote=cards[2])
    assert "echo" in await owner.next_message()
    assert "Which do you mean" in await owner.asks("同意合并", group=group, mention=True)
    assert "acme" not in group.messages[-1]

    await owner.says("同意合并", quote=cards[0])
    await owner.message_with("Merged acme/web#1")
    question = await owner.asks("同意合并")
    assert "acme/web#2" in question and "acme/api#1" in question
    assert (await owner.asks("/pending")).text.count("To approve") == 2

    await owner.presses(cards[1], "📄 View diff")
    (patch,) = (await until(lambda: owner.messages[-1].files)).values()
    assert b"+++ b/b" in patch
    await owner.says("拒绝合并 2：too early")
    await owner.message_with("left it as it is on GitHub")
    assert second.is_open and "too early" in world.rows(Reflection)[-1].lessons
    await owner.presses(cards[2], "✅ Merge")
    await until(lambda: third.merged)
    await until(lambda: "Merged" in cards[2] and not cards[2].buttons)
    assert not second.merged


async def test_an_approval_ends_with_a_change_of_mind_or_of_owner(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    pr.check("test", "pending")
    world.owner("qq")
    second_owner = world.telegram.person(1002)
    await world.cli("access", "set", "telegram:1002", "owner")
    await world.start()
    await owner.says(f"同意合并 acme/web#1@{pr.head_sha[:7]}")
    await owner.message_with("✅ Approved acme/web#1")
    await owner.says("撤回批准")
    await owner.message_with("Approval withdrawn")

    await second_owner.says("同意合并", quote=await second_owner.next_message())
    await second_owner.message_with("Approved")
    await world.cli("access", "set", "telegram:1002", "user")
    pr.check("test")
    await owner.message_with("Commit: ")
    await world.settle()
    assert not pr.merged


async def test_a_lasting_refusal_is_told_once_and_a_lost_answer_merges_once(world, repo):
    repo.merge_methods, repo.protection = ("squash",), "At least 1 approving review is required."
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    world.owner("qq")
    pr.check("test")
    await world.start()
    await owner.says(f"/merge acme/web#1@{pr.head_sha}")
    await owner.message_with("approving review")
    await until(lambda: world.github.count("PUT .*/merge$") >= 3)
    assert not owner.unread

    world.github.fail("PUT .*/merge$", drop="after")
    repo.protection = None
    assert "Merged" in await owner.next_message()
    assert len(repo.merges) == 1


async def test_a_queue_is_entered_once_and_a_stack_is_not_merged_from_above(world, repo):
    repo.ci = {"test": "success"}
    beneath = repo.open_pr({"a": "1"})
    above = repo.open_pr({".github/workflows/ci.yml": "on: push"}, base=beneath.branch)
    above.stack_on(beneath)
    owner = world.owner()
    await world.start(owner_qq_ids=None)
    card = await card_for(owner, above)
    assert "Files: .github/workflows/ci.yml" in card and "changes protected paths" in card
    for unclear in ("同意合并吧", "/reject 2 not now"):
        assert "I did nothing" in await owner.asks(unclear)
    await owner.asks(f"同意合并 https://github.test/acme/web/pull/{above.number}/files")
    assert "stack" in await owner.next_message()
    assert "already" in (await owner.asks("同意合并")).text.lower()
    assert "echo" in await world.telegram.person(7).asks("同意合并是什么意思")
    await owner.says("拒绝合并，not before the other")
    await owner.message_with("left it as it is on GitHub")
    assert not repo.merges

    repo.merge_queue = True
    await owner.says(f"/merge@GugaTestBot acme/web#1@{beneath.head_sha}")
    await owner.message_with("merge queue")
    await world.cli("pr", "sync-all")
    assert beneath.queued and world.github.count("PUT .*/merge-async$") == 1
    await owner.says("撤回批准")
    await owner.message_with("cannot recall it")
    beneath.merge()
    await owner.message_with("Merged acme/web#1")
    assert above.is_open


async def test_a_pull_request_that_the_queue_drops_needs_a_new_approval(world, repo):
    repo.ci, repo.merge_queue = {"test": "success"}, True
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    await world.start(owner_qq_ids=None)
    await owner.says(f"/merge acme/web#1@{pr.head_sha}")
    await owner.message_with("in GitHub's merge queue")

    pr.queued = False
    assert "left GitHub's merge queue" in await owner.next_message()
    card = await owner.next_message()
    await world.cli("pr", "sync-all")
    assert not pr.queued and not owner.unread

    await owner.says("同意合并", quote=card)
    await until(lambda: pr.queued)
    pr.merge()
    await owner.message_with("Merged acme/web#1")
    assert [card.status for card in world.rows(Approval)] == ["void", "used"]


@pytest.mark.slow
async def test_one_that_is_rejected_in_the_queue_is_followed_until_it_leaves(world, repo):
    repo.ci, repo.merge_queue, owner = {"test": "success"}, True, world.owner()
    merged, taken_out = repo.open_pr({"a": "1"}), repo.open_pr({"b": "1"})
    await world.start(owner_qq_ids=None)
    for pr in (merged, taken_out):
        await owner.says(f"/merge acme/web#{pr.number}@{pr.head_sha}")
        assert "Held up" not in await owner.message_with("in GitHub's merge queue")
        if pr is merged:
            await owner.says("/unapprove")
            await owner.message_with(f"Commit: {pr.head_sha[:7]}")
        await owner.says(f"/reject acme/web#{pr.number}@{pr.head_sha}")
        await owner.message_with("I will not merge")
    await world.cli("pr", "sync-all")
    assert [row.status for row in world.rows(PullRequest)] == ["open", "open"]

    merged.merge()
    await owner.message_with("Merged acme/web#1")
    taken_out.queued = False
    await owner.message_with("Rejected acme/web#2")
    await world.cli("pr", "sync", 2)
    assert [row.status for row in world.rows(PullRequest)] == ["merged", "rejected"]
    assert world.github.count("PUT .*/merge-async$") == 2 and not owner.unread

    taken_out.merge()
    await world.cli("pr", "sync", 2)
    await owner.message_with("Merged acme/web#2")
    assert [row.outcome for row in world.rows(Reflection)] == ["merged", "merged"]


@pytest.mark.parametrize(("status", "said"), [(502, ""), (405, "Merge already in progress")])
async def test_a_change_of_mind_counts_while_a_merge_request_is_out(world, repo, status, said):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    pr.check("test")
    world.github.fail("PUT .*/merge$", status=status, json={"message": said}, times=1000)
    await world.start(owner_qq_ids=None, merge_poll_seconds=600)
    await owner.asks(f"/merge acme/web#1@{pr.head_sha}")
    await until(lambda: world.github.count("PUT .*/merge$"))
    await until(lambda: not world.rows(JobRow, JobRow.status == Status.RUNNING))
    await owner.says("撤回批准")
    await owner.message_with("may already have reached GitHub")
    assert [card.status for card in world.rows(Approval)] == ["void", "pending"]


async def test_the_command_line_shows_the_card_and_asks(world, repo):
    world.configure(github_owner="acme", github_repo="web")
    pr, other = repo.open_pr({"a": "1"}), repo.open_pr({"b": "1"})
    pr.check("test")
    declined = await world.cli("pr", "approve-merge", 1, stdin="n\n", ok=False)
    assert f"Commit: {pr.head_sha[:7]} → main" in declined.stdout and not pr.merged
    stale = await world.cli("pr", "approve-merge", 1, "--sha", "0" * 7, ok=False)
    assert "Nothing was approved" in stale.stderr

    pr.push({"a": "2"})
    pr.check("test")
    await world.cli("pr", "sync", 1)
    unseen = await world.cli("pr", "approve-merge", 1, ok=False)
    assert "There is a new commit" in unseen.stdout and not pr.merged
    assert "Merged acme/web#1" in (await world.cli("pr", "approve-merge", 1, stdin="y\n")).stdout

    await world.cli("pr", "reject-merge", "acme/web#2")
    assert other.is_open
    assert [row.status for row in world.rows(PullRequest)] == ["merged", "rejected"]
    outside = await world.cli("pr", "approve-merge", "someone/else#1", ok=False)
    assert "do not look after" in outside.stderr


async def test_a_near_miss_gets_a_hint_and_does_nothing(world, repo, platform):
    pr, owner = repo.open_pr({"a": "1"}), world.owner(platform.name)
    pr.check("test")
    await world.start()
    for words in ("不同意合并", "改一下：make it rhyme"):
        assert "echo" in await owner.asks(words)
    card, calls = await card_for(owner, pr), len(world.models.calls)

    for words in ("同意", "拒绝", "同意 #7", "不同意合并", "先别合并：太大了", "好的！", "LGTM"):
        hint = await owner.asks(words, quote=card)
        assert "did nothing" in hint and "/merge" in hint and "#" not in hint, words
    for words in ("不同意合并", "可以合并了", "don't merge it"):
        assert "did nothing" in await owner.asks(words), words
    assert "quote its card" in await owner.asks("改一下：加注释")
    await world.settle()
    assert len(world.models.calls) == calls and not pr.merged
    assert [row.status for row in world.rows(Approval)] == ["pending"]

    for words in ("可以合并吗？", "好，解释一下合并的风险"):
        assert "echo" in await owner.asks(words, quote=card)
    assert "echo" in await owner.asks("好的")


async def test_plain_words_for_stopping_withdraw_an_approval(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner("qq")
    pr.check("test", "pending")
    await world.start()
    assert "echo" in await owner.asks("先别合并")
    for words in (
        *("撤销批准", "取消批准", "取消合并", "先别合并：太大了", "等等，先不要合并", "先別合了"),
        *("不要合并 acme/web#1", "Wait, don't merge it yet!", "cancel my approval"),
    ):
        await owner.says(f"同意合并 acme/web#1@{pr.head_sha[:7]}")
        receipt = await owner.message_with("/unapprove (撤回批准)")
        await owner.says(words, quote=receipt if words == "取消合并" else None)
        assert "Approval withdrawn" in await owner.next_message()
        assert "Commit: " in await owner.next_message()
    pr.check("test")
    await world.cli("pr", "sync-all")
    await world.settle()
    assert not pr.merged and len(world.models.calls) == 1
    assert "撤回批准" in world.models.calls[0].system


async def test_unclear_words_for_stopping_are_told_that_the_approval_stands(world, repo):
    first, second, owner = repo.open_pr({"a": "1"}), repo.open_pr({"b": "1"}), world.owner("qq")
    first.check("test", "pending")
    second.check("test", "pending")
    await world.start()
    await owner.asks(f"同意合并 acme/web#1@{first.head_sha[:7]}")
    for words in ("拒绝合并 web 1", "测试好像有问题所以别合并了", "不要取消合并", "/unapprove it"):
        assert "still stands" in await owner.asks(words), words
    for words in ("等一下", "先别", "算了吧", "wait, stop!", "/cancel"):
        assert "still stands" in await owner.asks(words), words
    for words in ("git 怎么取消合并", "别忘了合并", "这样不合适", "等一下我去吃饭"):
        assert "echo" in await owner.asks(words), words
    assert "echo" in await world.qq.person(7).asks("先别合并")

    await owner.asks(f"同意合并 acme/web#2@{second.head_sha[:7]}")
    hint = await owner.asks("先别合并")
    assert "still stands" in hint and "acme/web#1" in hint and "acme/web#2" in hint
    assert [card.status for card in world.rows(Approval)] == ["approved", "approved"]
