from datetime import UTC, datetime, timedelta

import pytest

from gugabobo.errors import NotFound
from gugabobo.github import Rejected
from gugabobo.github.text import marker
from gugabobo.tasks.posts import marked


async def test_issues_are_filtered_and_pull_requests_left_out(repo, api):
    repo.open_issue("崩溃", labels=["Bug"], by="stranger")
    repo.open_issue("From a deleted account", by=None)
    repo.open_issue("Done").close()
    repo.open_pr(labels=["bug"])

    async def numbers(**filters):
        return [issue.number for issue in await api.issues(**filters)]

    first, second = await api.issues()
    assert (first.title, first.body, first.has_label("bug")) == ("崩溃", "", True)
    assert second.author == "ghost"
    assert await numbers(labels=["bug"]) == await numbers(creator="stranger") == [1]
    assert await numbers(labels=["bug"], with_pulls=True) == [1, 4]
    assert await numbers(state="closed") == [3]
    assert await numbers(since=datetime.now(UTC) + timedelta(hours=1)) == []
    assert (await api.issue(4)).is_pull


async def test_an_issue_is_opened_discussed_and_closed(repo, api):
    made = await api.create_issue("Disk is full", "Details", ["alert"])
    issue = repo.topics[made.number]
    ours = await api.comment(made.number, "Looking")
    repo.open_issue().comment("Me too", by="stranger")
    await api.edit_comment(ours.id, "Found it")
    issue.thumbs_down()

    assert [(c.number, c.body) for c in await api.comments()] == [(1, "Found it"), (2, "Me too")]
    assert [c.author for c in await api.comments(2)] == ["stranger"]
    assert [(r.author, r.content) for r in await api.reactions("issue", 1)] == [
        ("maintainer", "-1")
    ]

    await api.delete_comment(ours.id)
    await api.delete_comment(ours.id)
    await api.update_issue(1, state="closed", reason="not_planned")
    assert (issue.comments, issue.state_reason, issue.body) == ([], "not_planned", "Details")


async def test_labels_with_odd_names_and_who_applied_them(github, repo, api):
    issue, name = repo.open_issue(), "gugabobo: 排队/中?"
    await api.ensure_label(name, "00ff00")
    await api.ensure_label(name.upper())
    assert len(github.writes) == 1

    await api.add_labels(1, name)
    assert await api.remove_label(1, name)
    assert not await api.remove_label(1, name)
    issue.label(name, by="triager")
    event = (await api.events(1))[-1]
    assert (event.event, event.label_name, event.actor_login) == ("labeled", name, "triager")


async def test_an_edit_of_the_body_or_title_is_seen_and_a_comment_is_not_one(repo, api):
    repo.open_issue().comment("Hello")
    repo.open_issue().edit("Do something else")
    repo.open_pr().retitle("Another title")
    assert [bool(await api.last_edited(number)) for number in (1, 2, 3)] == [False, True, True]


async def test_only_push_access_counts_as_write(repo, api):
    repo.private = False
    repo.permissions |= {"keeper": "maintain", "triager": "triage"}
    logins = ("maintainer", "keeper", "triager", "stranger")
    assert [await api.can_write(login) for login in logins] == [True, True, False, False]


async def test_a_lasting_refusal_names_its_cause(repo, api):
    repo.open_issue()
    with pytest.raises(Rejected, match="body is too long"):
        await api.comment(1, "x" * 65_537)
    with pytest.raises(NotFound, match="acme/web#9"):
        await api.issue(9)
    repo.archived = True
    with pytest.raises(Rejected, match="archived") as refused:
        await api.comment(1, "Hello")
    assert refused.value.status == 403


@pytest.mark.parametrize("github", [{}, {"enterprise": True}], indirect=True)
async def test_a_board_lists_its_items_and_moves_one(github, client, repo):
    board = github.project()
    for _ in range(101):
        board.add(repo.open_issue(), "Done")
    card = board.add(repo.open_issue("Wanted"), "Todo")
    board.add(None, "Todo")
    board.add(repo.open_issue(), "Todo").archived = True
    project = client.project("acme", board.number)

    (item,) = await project.items("todo")
    assert (item.repository, item.number, item.title) == ("acme/web", 102, "Wanted")
    await project.move(item.id, "in progress")
    assert card.status == "In Progress"
    with pytest.raises(NotFound, match="Todo, In Progress, Done"):
        await project.move(item.id, "Doing")
    with pytest.raises(NotFound, match="number 9"):
        await client.project("acme", 9).items()


async def test_a_copy_of_our_marker_is_not_taken_for_our_post(client, repo, api):
    mark, me = marker("action", "1"), await client.identity()
    repo.open_issue().comment(mark, by="stranger")
    ours = await api.comment(1, mark)
    assert marked(me, await api.comments(1), mark).id == ours.id
