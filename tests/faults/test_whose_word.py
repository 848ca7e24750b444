"""On GitHub, only a writer's word counts, and only the bot's own posts are taken for its own."""

import pytest

from gugabobo.approvals import Approval
from gugabobo.spend.tables import DaySpend
from gugabobo.tasks.review.tables import PublishedFinding
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script, finding, source
from tests.scenarios.test_requests import QUEUED, RUNNING, backdate, noted
from tests.waiting import until


async def test_nothing_starts_on_a_readers_word_or_on_what_may_have_come_after_a_writers(desk):
    world, repo = desk.world, desk.repo
    repo.permissions["helper"] = "triage"
    by_a_reader, edited = (repo.open_issue(by="stranger") for _ in range(2))
    pushed = repo.open_pr(by="stranger", fork=True)
    by_a_reader.label(QUEUED, by="helper")
    for item in (edited, pushed):
        item.label(QUEUED)
    edited.edited_at = backdate(edited, seconds=20)
    pushed.pushed_at = backdate(pushed, seconds=20)
    repo.open_pr(by="stranger").request_review(by="stranger")

    await world.start(github_review_enabled=False)
    await until(lambda: desk.tasks or world.rows(Approval))
    assert not desk.tasks and len(world.rows(Approval)) == 3
    assert [note["user"] for note in noted(world, "not_a_writer")][:1] == ["stranger"]


@pytest.mark.slow
async def test_a_stranger_cannot_keep_a_dead_installs_claim_alive(desk):
    desk.project({"type": "gh-label", "labels": ["ai-dev"]})
    issue = desk.repo.open_issue("Wrong price", labels=["ai-dev"])
    issue.label(RUNNING, by="another-install")
    backdate(issue, hours=25)
    issue.comment("<!-- gugabobo-alive:1 -->", by="stranger")
    assert (await desk.run("web", "--dry-run", "--json")).json["task"]["title"] == issue.title


@pytest.mark.slow
async def test_an_author_cannot_dismiss_the_findings_on_their_own_change(world):
    model, repo = Script(world), world.github.repository("web", {"app.py": source()})
    pull = repo.open_pr({"app.py": source(n13="a()", n60="b()", n90="c()")}, by="stranger")
    model.findings = [finding(13, "Leaks"), finding(60, "Races"), finding(90, "Overflows")]
    await model.scan()
    resolved, copied, doubted = pull.review_comments
    resolved.resolve(by="stranger")
    pull.review_comment("app.py", 60, copied.body, by="stranger").thumbs_down()
    doubted.thumbs_down(by="unknown")
    refusal = {"message": "Must have push access to view collaborator permission."}
    world.github.fail("/collaborators/unknown/", status=403, json=refusal, times=100)

    pull.push({"other.py": "x\n"})
    await model.scan()
    assert [row.state for row in world.rows(PublishedFinding)] == ["open"] * 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("author", "commenter", "as_guest"),
    [("maintainer", None, False), ("stranger", None, True), ("maintainer", "stranger", True)],
)
async def test_judging_a_strangers_words_is_paid_from_the_guests_share(
    world, author, commenter, as_guest
):
    issue = fixing.prepare(world, "unused").open_issue(by=author)
    if commenter:
        issue.comment("Me too.", by=commenter)
    world.configure(github_issue_auto_fix_repositories=None)
    await world.cli("issue", "scan")
    (day,) = world.rows(DaySpend)
    assert day.total_usd and day.guests_usd == (day.total_usd if as_guest else 0)
