"""A yes, a review or a proof covers what it was given for, and lasts no longer than its giver."""

from datetime import timedelta

import pytest

from gugabobo import approvals
from gugabobo.chat.drafts import decisions
from gugabobo.chat.drafts.tables import Draft
from gugabobo.config.environment import parse
from gugabobo.errors import Refusal
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.people import Role, access
from gugabobo.people.accounts import actor_for
from gugabobo.people.roles import OPERATOR
from gugabobo.releases.tables import PullRequest
from gugabobo.tasks.brief import Brief, Trigger
from gugabobo.tasks.fix import gates, improvements, repairs
from gugabobo.tasks.fix.tables import Repair
from gugabobo.tasks.review import prompts
from tests.fakes.github.topics import new_id
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script
from tests.waiting import until
from tests.world.people import code_of, text
from tests.world.tools import uses

SETTINGS = parse({})


@pytest.mark.parametrize("change", ["patch", "start_sha", "owner"])
def test_leave_to_push_is_for_one_patch_on_one_commit_from_one_who_is_an_owner(db, change):
    brief = Brief(repo="acme/web", title="Price", trigger=Trigger(type="owner"), instructions="")
    with db.transaction() as tx:
        access.set_role(tx, SETTINGS, OPERATOR, "qq:301", Role.OWNER)
        state = improvements.create(tx, brief, source="owner")
        state.start_sha, state.patch = "a" * 40, "+PRICE = 2\n"
        gates.ask_to_push(tx, SETTINGS, state, "A new price.", state.patch)
        (card,) = approvals.open_cards(tx)
        approvals.decide(tx, SETTINGS, actor_for(tx, SETTINGS, "qq", "301"), card, approve=True)
        assert gates.may_push(tx, SETTINGS, state)

        if change == "owner":
            access.set_role(tx, SETTINGS, OPERATOR, "qq:301", Role.TRUSTED)
        else:
            setattr(state, change, "b" * 40)
        assert not gates.may_push(tx, SETTINGS, state)


def test_a_card_cannot_be_answered_after_its_time(db):
    about = {"fingerprint": "f", "summary": "Price", "lasts": timedelta(seconds=-1)}
    with db.transaction() as tx:
        card = approvals.request(tx, SETTINGS, "any", "acme/web#1", **about)
        with pytest.raises(Refusal) as refusal:
            approvals.decide(tx, SETTINGS, OPERATOR, card, approve=True)
        assert refusal.value.key == "approvals.expired"


@pytest.mark.slow
async def test_a_draft_is_not_sent_for_one_who_has_ceased_to_be_an_owner(world):
    await world.start()
    author, friend = world.qq.person(301), world.qq.person(20002)
    await world.db.write(access.set_role, world.settings, OPERATOR, "qq:301", Role.OWNER)
    await uses(world, author, "send_qq_message", recipient=20002, content="hello")
    (draft,) = await until(lambda: world.rows(Draft))

    def confirm_and_step_down(tx):
        actor = actor_for(tx, world.settings, "qq", "301")
        decisions.decide(tx, world.settings, actor, draft.conversation_id, draft.id, confirm=True)
        access.set_role(tx, world.settings, OPERATOR, "qq:301", Role.TRUSTED)

    await world.db.write(confirm_and_step_down)
    await world.settle()
    assert world.rows(Draft)[0].status == "failed" and not friend.messages


@pytest.mark.slow
async def test_a_policy_that_widens_after_a_card_adds_nothing_to_what_it_showed(shop):
    shop.agent("engineer", allowed_operations=["comment"])
    shop.does(files={"app.py": "PRICE = 2\n"})
    shop.repo.open_issue("Wrong price", by="stranger", labels=["gugabobo:queued"])
    await shop.world.start()
    await (owner := shop.world.owner()).message_with("/approve 1")
    await shop.world.bot.stop()

    shop.agent("engineer", allowed_operations=["comment", "open-pr"])
    await shop.world.start()
    await owner.says("/approve 1")
    await shop.settled(1)
    assert shop.runs and not shop.repo.pushes


@pytest.mark.slow
async def test_an_approval_does_not_pass_to_a_new_repository_of_the_same_name(world, repo):
    pull, owner = repo.open_pr(), world.owner()
    await world.start()
    assert "Approved" in await owner.asks(f"/merge {pull.reference}@{pull.head_sha}")
    await owner.message_with("required check")
    repo.id = new_id()
    pull.check("test")
    await until(lambda: world.rows(PullRequest)[0].status != "open" or pull.merged, seconds=20)
    assert not pull.merged and [row.status for row in world.rows(PullRequest)] == ["closed"]


@pytest.mark.slow
async def test_a_persons_commit_gets_neither_the_bots_proof_and_review_nor_a_repair(
    world, runner_image
):
    repo, owner = fixing.prepare(world, runner_image), world.owner()
    repo.open_issue(fixing.TITLE, fixing.BODY)
    await world.start(language="en")
    card = await owner.message_with("Commit: ")
    assert "Proven" in card and "not been reviewed" not in card

    world.models.on(prompts.READ, Reply(status=500))
    repo.ci = {"test": "failure"}
    repo.pulls[0].push({"extra.py": "pass\n"}, by="maintainer")
    card = await owner.message_with("There is a new commit")
    assert "Proven" not in card and "not been reviewed" in card

    def looks():
        return len(
            world.rows(JobRow, JobRow.kind == repairs.LOOK.name, JobRow.status == Status.DONE)
        )

    earlier = looks()
    await until(lambda: looks() > earlier + 1)
    assert not world.rows(Repair)


@pytest.mark.slow
async def test_a_review_is_not_posted_for_one_commit_with_the_diff_of_the_next(world):
    model, pull = Script(world), world.github.repository("web").open_pr()
    world.github.before("GET .*/pulls/1/files", pull.push)
    for _ in range(2):
        await model.scan()
    assert [review.commit_id for review in pull.reviews] == [pull.head_sha]


@pytest.mark.slow
async def test_a_link_code_is_worth_nothing_once_its_maker_is_blocked(world):
    await world.start()
    code = await code_of(world.qq.person(301))
    await world.owner("qq").asks("/access qq:301 blocked")
    assert (await world.telegram.person(302).asks(code)).text == text("link.wrong_code")
