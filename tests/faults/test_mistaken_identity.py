"""One commit is not taken for another, a person's work for the bot's, or tidying for a verdict."""

from contextlib import aclosing

import pytest

from gugabobo.approvals import Approval
from gugabobo.config.environment import SettingsSource
from gugabobo.releases import cards, pulls
from gugabobo.releases.tables import PROPOSAL, PullRequest
from gugabobo.services import Services
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.review.tables import PublishedFinding
from tests.scenarios.reviewing import Script, finding, source

pytestmark = pytest.mark.slow


async def approved_improvement(world):
    """Gives the branch that its proposal will have."""
    world.configure(github_owner="acme", github_repo="web")
    await world.cli("feedback", "add", "Too slow")
    await world.cli("improve", "create", 1)
    await world.cli("improve", "approve", 1)
    return world.rows(Improvement)[0].branch_name + PROPOSAL


async def test_a_look_that_the_bots_own_push_overtakes_brings_no_card_for_the_old_commit(
    world, repo
):
    pull = repo.open_pr()
    first = pull.head_sha
    await world.cli("pr", "approve-merge", pull.reference, "--sha", first)

    def push_as_a_revision_does():
        with world.db.transaction() as tx:
            row = tx.require(PullRequest, 1)
            row.head_sha = row.built_sha = pull.push()
            cards.keep_current(tx, world.settings, row)

    world.github.before("GET .*/check-runs", push_as_a_revision_does)
    await world.cli("pr", "sync", 1)
    assert [cards.shown_on(card).sha for card in world.rows(Approval)] == [first, pull.head_sha]


async def test_a_card_names_no_files_of_another_commit(world, repo):
    pull = repo.open_pr({".github/workflows/ci.yml": "on: push\n"})
    await world.cli("pr", "approve-merge", pull.reference, "--sha", pull.head_sha)
    async with aclosing(Services(SettingsSource(world.home / ".env", world.env))) as services:
        slow = await pulls.look(services, repo.full_name, pull.number)
        pull.push({".github/workflows/later.yml": "on: push\n"}, force=True)
        quick = await pulls.look(services, repo.full_name, pull.number)
        with world.db.transaction() as tx:
            assert cards.render(services.text, pulls.track(tx, quick)).count("later.yml") == 2
            assert "later.yml" not in cards.render(services.text, pulls.track(tx, slow))


async def test_a_persons_pull_request_from_the_bots_branch_is_not_taken_for_its_own(world, repo):
    repo.open_pr(branch=await approved_improvement(world)).close()
    await world.cli("improve", "pr", 1)
    _, ours = repo.pulls
    assert [row.number for row in world.rows(PullRequest)] == [ours.number]


async def test_a_push_to_a_persons_pull_request_brings_no_card(shop):
    shop.does(files={"app.py": "PRICE = 2\n"})
    pull = shop.repo.open_pr()
    await shop.run(pull.reference)
    assert pull.read("app.py") == "PRICE = 2\n"
    assert not shop.world.rows(PullRequest) and not shop.world.rows(Approval)


async def test_resolving_a_thread_whose_line_has_changed_dismisses_nothing(world):
    model, repo = Script(world), world.github.repository("web", {"app.py": source()})
    pull = repo.open_pr({"app.py": source(n13="leak()", n50="meant()")})
    model.findings = [finding(13, "Leaks"), finding(50, "Intended")]
    await model.scan()

    model.findings = []
    pull.push({"app.py": source(n13="still_leak()", n50="meant()")})
    for thread in pull.review_comments:
        thread.resolve()
    await model.scan()
    states = {row.finding["title"]: row.state for row in world.rows(PublishedFinding)}
    assert states == {"Leaks": "open", "Intended": "dismissed"}
