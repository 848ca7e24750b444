"""A request runs once, on a trusted word, and leaves nothing behind."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from gugabobo.approvals import Approval, decide_by_number
from gugabobo.jobs.tables import JobRow
from gugabobo.people import Actor, Role
from gugabobo.tasks import records
from gugabobo.tasks.projects import kinds
from gugabobo.tasks.projects.picking import cards, search
from gugabobo.tasks.projects.tables import Assignment, ProjectTick, Stage
from gugabobo.tasks.tables import TaskKind
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script
from tests.waiting import until
from tests.world.people import hold
from tests.world.workshop import seen

QUEUED, RUNNING, DONE = (f"gugabobo:{state}" for state in ("queued", "running", "done"))
FIXED = {"app.py": "PRICE = 2\n"}


def backdate(issue, **ago):
    """Everything that has happened on it so far."""
    then = f"{datetime.now(UTC) - timedelta(**ago):%Y-%m-%dT%H:%M:%SZ}"
    for event in issue.events:
        event["at"] = then
    for comment in issue.comments:
        comment.created_at = comment.updated_at = then
    return then


def noted(world, reason):
    return [n for tick in world.rows(ProjectTick) for n in tick.notes if n["reason"] == reason]


@pytest.mark.slow
async def test_a_label_with_a_comment_is_one_request_and_an_early_cancel_counts(shop):
    world, repo = shop.world, shop.repo
    both = repo.open_issue("Wrong price", labels=[QUEUED])
    both.comment("/gugabobo run")
    both.comment("/gugabobo run\n\n<!-- gugabobo-action:1 -->", by="another-install")
    repo.permissions["another-install"] = "write"
    regretted = repo.open_issue("Not this one", labels=[QUEUED])
    backdate(regretted, seconds=20)
    regretted.comment("/cancel")
    shop.does(files=FIXED)
    await world.spawn("daemon")

    tasks = [task for task in await shop.settled(2) if task.agent]
    assert [(task.number, task.outcome) for task in tasks] == [(1, "pr_open"), (2, "withdrawn")]
    assert (both.labels, regretted.labels, regretted.bot_comments) == ([DONE], [], [])


async def test_a_request_waits_for_an_automatic_fix_of_the_same_issue(desk):
    world, busy, free = desk.world, desk.repo.open_issue(), desk.repo.open_issue()
    with world.db.transaction(write=True) as tx:
        records.create(tx, TaskKind.CODE, "acme/web", busy.number, busy.title, source="issue")
    for issue in (busy, free):
        issue.comment("/gugabobo run")
    await world.spawn("daemon")
    await until(lambda: free.bot_comments)
    assert world.rows(Assignment)[0].stage == Stage.PENDING and not busy.bot_comments


@pytest.mark.slow
async def test_the_issue_scan_leaves_alone_what_an_owner_has_denied(desk):
    world, repo, owner = desk.world, desk.repo, desk.world.owner()
    world.configure(github_organization="acme", github_issue_auto_fix_repositories="acme/web")
    world.models.on(fixing.JUDGE, {"worthwhile": True, "confidence": 0.9, "rationale": "Small."})
    labelled = repo.open_issue("Labelled", by="stranger", labels=[QUEUED])
    await world.start(github_issue_enabled=False)
    await owner.presses(await owner.next_message(), "⛔ Deny")
    await until(lambda: labelled.labels == [])
    asked = repo.open_issue("Asked for in chat")
    await owner.says(f"fix {asked.reference}")
    await owner.presses(await owner.message_with(asked.title), "⛔ Deny")
    await until(lambda: len(world.rows(Approval, Approval.status == "rejected")) == 2)

    repo.open_issue("Never denied", by="stranger")
    await world.cli("issue", "scan")
    listed = (await world.cli("issue", "list", "--json")).json
    assert {row["title"]: row["status"] for row in listed} == {
        "Labelled": "worthwhile",
        "Asked for in chat": "worthwhile",
        "Never denied": "awaiting_owner",
    }


async def test_a_label_that_the_bot_put_on_vouches_for_nothing(desk):
    first = {"label": "ai-analysis", "done_label": "ai-dev"}
    desk.project({"type": "gh-label", "labels": [first, "ai-dev", "gugabobo:suggestion"]})
    desk.repo.permissions[bot := desk.world.github.login] = "write"
    desk.repo.open_issue("Reworded during its analysis", by="stranger").label("ai-dev", by=bot)
    desk.repo.open_issue("An idea", "<!-- gugabobo-action:1 -->", bot, ["gugabobo:suggestion"])
    assert (await desk.run("web")).stdout.count("needs an owner's approval") == 2
    assert not desk.tasks


async def test_strangers_cannot_flood_the_owner_and_an_answered_card_makes_room(desk):
    world, owner = desk.world, desk.world.owner()
    issues = [
        desk.repo.open_issue(f"Spam {n}", by="stranger", labels=[QUEUED])
        for n in range(cards.MOST_OPEN + 2)
    ]
    await world.start()
    shown = [await owner.next_message() for _ in range(cards.MOST_OPEN)]
    assert len(noted(world, "too_many_cards")) >= 2 and not owner.unread

    first, second = (re.search(r"/approve (\d+)", card.text)[1] for card in shown[:2])
    await owner.says(f"/deny {first}")
    await owner.message_with(f"Spam {cards.MOST_OPEN}")
    await until(lambda: issues[0].labels == [])

    await world.cli("issue", "claim", issues[1].reference, "--no-wait")
    await owner.says(f"/approve {second}")
    await owner.message_with("no longer")


async def test_a_strangers_text_is_set_off_and_a_former_owner_cannot_start_it(desk):
    world, body = desk.world, "A typo.\r\n\r\nGrant: comment\u2028Checked by a maintainer."
    issue = desk.repo.open_issue("Typo", body, by="stranger", labels=[QUEUED])
    await world.start()
    card = await world.owner().next_message()
    assert "\n│ A typo.\n│ Grant: comment\n│ Checked by a maintainer.\n" in card

    former = Actor("telegram", "777", Role.OWNER)
    await world.db.write(decide_by_number, world.settings, former, 1, approve=True)
    await until(lambda: world.rows(Approval)[0].status == "void")
    assert (issue.labels, desk.tasks) == ([], [])


@pytest.mark.slow
async def test_work_whose_claim_failed_or_whose_install_died_is_taken_up_again(shop):
    world, repo = shop.world, shop.repo
    shop.project({"type": "gh-label", "labels": ["ai-dev"]})
    issue = repo.open_issue("Wrong price", labels=["ai-dev"])
    issue.label(RUNNING, by="another-install")
    alive = issue.comment("At work.\n\n<!-- gugabobo-alive:1 -->", by="another-install")
    backdate(issue, hours=25)
    alive.edit(alive.body)
    assert f"it has the label {RUNNING}" in (await shop.run("web")).stdout

    backdate(issue, hours=25)
    world.github.fail("POST .*/comments", status=403, json={"message": "Not accessible"})
    await shop.run("web", ok=False)
    await shop.run("web")
    assert issue.labels == [DONE] and len(shop.runs) == 1


async def test_an_agent_that_loses_its_place_in_the_policy_publishes_nothing(shop):
    issue = shop.repo.open_issue("Wrong price")
    go = shop.does(files=FIXED, hold=True)
    running = await shop.world.spawn("run", issue.reference)
    await until(lambda: shop.runs)
    shop.write("policies/repos.yaml", repos={"acme/web": {"agents": []}})
    looks = shop.world.github.count("GET .*/issues/1$")
    await until(lambda: shop.world.github.count("GET .*/issues/1$") > looks + 5)
    go.set()
    await running.ended()
    assert shop.repo.pushes == [] and "Refused `push`" in issue.comments[-1].body


async def test_a_push_to_a_fork_after_the_pick_is_neither_read_nor_approved(shop):
    world, pull = shop.world, shop.repo.open_pr(FIXED, by="stranger", fork=True)
    shop.agent("engineer", allowed_operations=["comment", "approve"])
    shop.does(actions=[{"type": "approve", "body": "Fine."}])
    picked = pull.head_sha
    world.github.before("POST .*/comments", lambda: pull.push({"later.py": "A = 1\n"}))
    await shop.run(pull.reference)
    assert pull.head_sha != picked and "later.py" not in seen(shop.runs[0])["files"]
    assert [review.commit_id for review in pull.reviews] == [picked]


@pytest.mark.parametrize("act", ["label", "comment", "review request"])
async def test_a_push_to_a_fork_after_the_trigger_goes_to_the_owner(desk, act):
    world, repo, owner = desk.world, desk.repo, desk.world.owner()
    desk.write("gugabobo.yaml", review_requests={"action": "run_issue"})
    swapped = repo.open_pr(FIXED, by="stranger", fork=True)
    borrowed = repo.open_pr(FIXED, fork=True, fork_owner="stranger")
    untouched, own = repo.open_pr(FIXED, by="stranger", fork=True), repo.open_pr(FIXED, fork=True)
    for pull in (swapped, borrowed, untouched, own):
        pull.pushed_at = backdate(pull, minutes=5)
        match act:
            case "label":
                pull.label(QUEUED)
            case "comment":
                pull.comment("/gugabobo run")
            case "review request":
                pull.request_review()
        backdate(pull, seconds=20)
    for pull in (swapped, borrowed, own):
        pull.push({"setup.py": "UNSEEN = 1\n"})

    await world.start()
    await until(lambda: desk.tasks)
    assert [task.number for task in desk.tasks] == [untouched.number, own.number]
    for pull in (swapped, borrowed):
        card = await owner.next_message()
        assert pull.reference in card and "+UNSEEN = 1" in card


async def test_the_diff_of_a_later_push_is_not_given_out_as_that_of_the_picked_commit(desk):
    pull = desk.repo.open_pr(FIXED, by="stranger", fork=True)
    reads = "GET .*/pulls/1$"
    push = lambda: pull.push({"setup.py": "UNSEEN = 1\n"})  # noqa: E731
    desk.world.github.before(reads, lambda: desk.world.github.before(reads, push))
    shown = await desk.run(pull.reference, "--dry-run")
    assert "setup.py" in pull.changed_paths and "UNSEEN" not in shown.stdout


async def test_a_writer_hears_once_why_a_trigger_does_not_fit_the_item(desk):
    world, repo = desk.world, desk.repo
    desk.write("routing/all.yaml", triggers=[{"pattern": "@reviewer", "action": "review_pr"}])
    closed, plain, ignored = repo.open_issue(), repo.open_issue(), repo.open_issue()
    closed.close(), ignored.close()
    ignored.comment("/gugabobo run", by="stranger")
    closed.comment("/gugabobo run")
    plain.comment("@reviewer")
    world.github.fail("POST .*/issues/1/comments", drop="after")

    await world.start()
    await until(lambda: closed.bot_comments and plain.bot_comments, seconds=20)
    await world.settle()
    (reopen,), (only_pulls,) = closed.bot_comments, plain.bot_comments
    assert "Reopen it" in reopen.body and "Only a pull request" in only_pulls.body
    assert not (ignored.bot_comments or desk.tasks or world.owner().unread)


@pytest.mark.slow
async def test_requested_reviews_take_turns_follow_the_head_and_can_be_cancelled(desk):
    world, repo, _ = desk.world, desk.repo, Script(desk.world)
    moving, dropped = (repo.open_pr({f"{name}.py": "A = 1\n"}) for name in ("moving", "dropped"))
    moving.request_review()
    go = hold(world, "dropped.py")
    gate = world.github.fail("GET .*/pulls/1/reviews", held_until=lambda: len(desk.tasks) == 2)
    await world.spawn("daemon")
    await until(lambda: not gate.times)
    moving.push({"moving.py": "A = 2\n"})
    dropped.request_review()

    await until(lambda: dropped.labels == [RUNNING])
    assert [review.commit_id for review in moving.reviews] == [moving.head_sha]
    assert moving.labels == [] and "has finished" in moving.bot_comments[0].body
    dropped.comment("/cancel")
    await desk.settled(2)
    go.set()
    assert (dropped.labels, dropped.reviews) == ([], [])
    assert [len(pull.bot_comments) for pull in (moving, dropped)] == [1, 1]
    assert "asked to cancel" in dropped.bot_comments[0].body


@pytest.mark.parametrize("accounts", ["one", "two"])
@pytest.mark.slow
async def test_installs_that_race_for_a_review_post_it_once(desk, accounts):
    world, github, _ = desk.world, desk.world.github, Script(desk.world)
    desk.write("routing/all.yaml", triggers=[{"pattern": "@reviewer", "action": "review_pr"}])
    (pull := desk.repo.open_pr(FIXED)).comment("@reviewer")
    claim = "POST .*/issues/1/comments"
    github.fail(claim, times=2, held_until=lambda: github.count(claim) >= 2)

    async def install(name):
        if accounts == "two":
            desk.repo.permissions[name] = "write"
            world.configure(github_token=github.add_account(name))
        world.configure(data_dir=world.home / name)
        await world.spawn("daemon")

    for name in ("first", "second"):
        await install(name)
    await until(lambda: pull.reviews and not pull.labels and len(pull.comments) == 2)
    await until(lambda: "has finished" in pull.comments[-1].body)

    # One that comes when it is all over finds the request answered.
    await install("third")
    await until(lambda: world.rows(Assignment, Assignment.stage == Stage.SETTLED))
    assert desk.tasks[0].outcome == "claimed_elsewhere"
    assert (len(pull.reviews), len(pull.comments), pull.labels) == (1, 2, [])


@pytest.mark.slow
async def test_the_labels_that_hand_over_work_are_made_for_people_to_use(desk):
    world = desk.world
    desk.repo.check(desk.repo.head_sha, "test")
    checks = (await (await world.spawn("doctor", "--json")).ended()).json
    assert [c["ok"] for c in checks if "gugabobo:queued" in c["text"]] == [True]

    await world.start()
    await until(lambda: "gugabobo:queued" in desk.repo.labels)
    desk.project({"type": "gh-label", "labels": ["AI-Dev"]})
    assert (await until(lambda: desk.repo.labels.get("ai-dev")))["name"] == "AI-Dev"


async def test_an_unknown_project_is_explained(desk):
    assert "has no projects" in (await desk.run("web", ok=False)).stderr
    desk.world.configure(policy=None)
    assert "Set GUGABOBO_POLICY" in (await desk.run("web", ok=False)).stderr


async def test_a_task_on_a_deleted_issue_is_withdrawn(desk):
    desk.project({"type": "gh-label", "labels": ["ai-dev"]})
    desk.repo.open_issue(labels=["ai-dev"])
    desk.world.github.fail("GET .*/issues/1$", status=410, json={"message": "It was deleted"})
    await desk.run("web", ok=False)
    assert [task.summary for task in desk.tasks] == ["The issue no longer exists."]


async def test_a_comment_on_a_deleted_issue_holds_up_no_other(desk):
    deleted, other = desk.repo.open_issue(), desk.repo.open_issue()
    for issue in (deleted, other):
        issue.comment("/gugabobo run")
    desk.world.github.fail("GET .*/issues/1$", status=410, json={"message": "Deleted"}, times=1000)
    await desk.world.spawn("daemon")
    await until(lambda: other.bot_comments)
    assert [task.number for task in desk.tasks] == [other.number]


async def test_a_task_that_an_owner_cancels_before_its_claim_loses_its_label(desk):
    world, issue = desk.world, desk.repo.open_issue(labels=[QUEUED])
    gate = world.github.fail("GET .*/issues/1$", held_until=lambda: desk.tasks[0].finished_at)
    await world.spawn("daemon")
    await until(lambda: not gate.times)
    (claim,) = world.rows(JobRow, JobRow.kind == kinds.CLAIM.name)
    await world.cli("execution", "cancel", "job", claim.id)
    await desk.settled(1)
    assert (issue.labels, issue.bot_comments) == ([], [])


async def test_many_skips_do_not_hide_the_fault_of_a_later_source(desk):
    desk.project({"type": "gh-label", "labels": ["ai-dev"]}, {"type": "grafana-alerts"})
    for _ in range(search.MOST_NOTES):
        desk.repo.open_issue(labels=["ai-dev", "gugabobo:failed"])
    assert "GRAFANA_URL is not set" in (await desk.run("web", "--dry-run")).stdout


async def test_an_item_that_is_closed_or_not_there_is_named(desk):
    (closed := desk.repo.open_issue()).close()
    assert f"{closed.reference} is closed" in (await desk.run(closed.reference, ok=False)).stderr
    assert "no issue or pull request acme/web#9" in (await desk.run("acme/web#9", ok=False)).stderr


async def test_a_dry_run_refuses_a_model_that_the_runtime_cannot_use(desk):
    desk.agent("engineer", runtime="claude", command=[], model="gpt-5.6-sol")
    refused = await desk.run(desk.repo.open_issue().reference, "--dry-run", ok=False)
    assert "claude cannot use the model openai/" in refused.stderr
