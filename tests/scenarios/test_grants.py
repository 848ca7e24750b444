"""What each grant allows, and where it stops."""

import pytest

from gugabobo.approvals import Approval
from gugabobo.jobs.tables import JobRow
from gugabobo.tasks.projects import kinds
from gugabobo.tasks.tables import TaskAction
from tests.scenarios import fixing
from tests.waiting import until

FIXED = {"app.py": "PRICE = 2\n"}


def refused(world):
    return [(row.action, row.refusal) for row in world.rows(TaskAction) if row.refusal]


async def test_an_agent_may_label_but_not_hand_out_work(shop):
    shop.agent("engineer", allowed_operations=["label"])
    shop.project({"type": "gh-label", "labels": ["ai-dev"]})
    reserved = ["gugabobo:queued", " AI-Dev ", "gugabobo:failed"]
    wishes = [["bug"], *(["urgent", label] for label in reserved)]
    shop.does(
        actions=[{"type": "label", "labels": labels} for labels in wishes]
        + [{"type": "comment", "body": "Not granted."}]
    )
    issue = shop.repo.open_issue("Wrong price")
    await shop.run(issue.reference)
    assert set(issue.labels) - {"gugabobo:done"} == {"bug"}
    cause = "Only a person may add a label that hands over work."
    assert refused(shop.world) == [
        ("label", cause),
        ("comment", "This task's grant does not allow it."),
    ]


@pytest.mark.parametrize(
    ("grant", "fork", "pushed"),
    [("open-pr", False, False), ("push", True, False), ("push", False, True)],
)
async def test_a_persons_branch_takes_push_and_a_forks_is_never_written(shop, grant, fork, pushed):
    shop.agent("engineer", allowed_operations=[grant])
    shop.does(files=FIXED)
    pull = shop.repo.open_pr({"notes.txt": "Mine\n"}, fork=fork)
    theirs = pull.head_sha
    await (await shop.world.spawn("run", pull.reference)).ended()
    assert (bool(shop.repo.pushes), pull.head_sha != theirs) == (pushed, pushed)
    assert [action for action, _ in refused(shop.world)] == ([] if pushed else ["push"])


async def test_push_alone_opens_no_pull_request_and_quotes_no_words(shop):
    shop.agent("engineer", allowed_operations=["push"])
    shop.write("gugabobo.yaml", reporting="verbose")
    shop.does(files=FIXED, summary="In my own words.", log="In my own log.")
    issue = shop.repo.open_issue("Wrong price")
    await shop.run(issue.reference)
    assert len(shop.repo.pushes) == 1 and not shop.repo.pulls
    assert issue.bot_comments and not any("my own" in each.body for each in issue.bot_comments)


@pytest.mark.slow
async def test_an_owner_who_asked_in_chat_hears_of_a_push_that_brings_no_card(shop):
    owner, pull = shop.world.owner(), shop.repo.open_pr({"notes.txt": "Mine\n"})
    shop.does(files=FIXED)
    await shop.world.start()
    await owner.presses(await owner.asks(f"fix {pull.reference}"), "✅ Approve")
    await shop.settled(1)
    assert pull.read("app.py") == FIXED["app.py"]
    await owner.message_with(f"{pull.reference}: the change is on its branch")


@pytest.mark.slow
async def test_an_automatic_fix_that_may_only_push_has_not_failed(shop, runner_image):
    world, repo = shop.world, fixing.prepare(shop.world, runner_image)
    world.configure(github_organization="acme")
    shop.write("gugabobo.yaml", allowed_operations=["push"])
    repo.open_issue(fixing.TITLE, fixing.BODY)
    await world.start()
    await until(lambda: any(task.outcome == "pushed" for task in shop.tasks), seconds=120)
    assert [row["state"] for row in (await world.cli("issue", "list", "--json")).json] == ["pushed"]
    await world.owner().message_with("the change is on its branch")


async def test_a_gated_agent_gives_a_card_and_pushes_nothing(shop):
    limits = {"require_human_approval_for_push": True}
    shop.agent("engineer", allowed_operations=["open-pr"], limits=limits)
    shop.does(files=FIXED)
    await shop.world.spawn("run", shop.repo.open_issue("Wrong price").reference)
    (card,) = await until(lambda: shop.world.rows(Approval))
    assert (card.kind, card.status) == ("push", "pending") and not shop.repo.pushes


async def test_an_agent_that_may_not_comment_does_not_review(desk):
    desk.agent("engineer", allowed_operations=[])
    pull, owner = desk.repo.open_pr(FIXED), desk.world.owner()
    pull.request_review()
    await desk.world.start()
    assert "engineer has no comment grant on acme/web" in await owner.next_message()
    await desk.world.settle()
    assert not (pull.reviews or pull.bot_comments or desk.world.models.calls)


async def test_where_the_policy_allows_nothing_the_bot_writes_nothing(desk):
    world, repo = desk.world, desk.repo
    world.configure(github_owner="acme", github_repo="web")
    rules = {"agents": ["engineer"], "allowed_operations": []}
    desk.write("policies/repos.yaml", repos={"acme/web": rules})
    pull, closed = repo.open_pr(FIXED), repo.open_issue()
    closed.close()
    closed.comment("/gugabobo run")
    await world.start()
    await until(lambda: world.rows(JobRow, JobRow.kind == kinds.DECLINE.name))

    assert (
        "allows no comments" in (await world.cli("review", "pr", pull.reference, ok=False)).output
    )
    await world.cli("feedback", "add", "The price is wrong")
    await world.cli("improve", "create", 1)
    await world.cli("improve", "approve", 1)
    assert "grant does not allow" in (await world.cli("improve", "pr", 1, ok=False)).stderr
    await world.settle()
    assert not (closed.bot_comments or pull.reviews) and repo.pulls == [pull]


async def test_a_revision_is_pushed_without_a_word_where_comments_are_not_granted(shop):
    owner = shop.world.owner()
    shop.agent("engineer", allowed_operations=["open-pr"])
    shop.does(files=FIXED)
    shop.does("add a note", files={"NOTE": "note\n"})
    shop.repo.open_issue("Wrong price", labels=["gugabobo:queued"])
    await shop.world.start(github_review_enabled=False, merge_poll_seconds=0.2)
    await owner.says("/revise add a note", quote=await owner.message_with("Commit: "))
    await owner.message_with("There is a new commit")
    (pull,) = shop.repo.pulls
    await shop.world.settle()
    assert "NOTE" in pull.changed_paths and not pull.bot_comments


@pytest.mark.slow
async def test_shipping_a_change_that_may_not_be_pushed_is_a_refusal(shop):
    shop.agent("engineer", allowed_operations=["comment"])
    shop.does(files=FIXED)
    await shop.run(shop.repo.open_issue("Wrong price").reference)
    assert "no grant to push" in (await shop.world.cli("improve", "ship", 1, ok=False)).stdout
    assert shop.repo.pushes == []
