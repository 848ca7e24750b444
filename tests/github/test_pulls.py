import zipfile
from datetime import UTC, datetime

import pytest

from gugabobo.errors import Refusal
from gugabobo.github import Rejected
from gugabobo.github.models import NewComment, Pull
from gugabobo.tasks.projects.picking import trust


def edited(repo, *lines):
    text = repo.read("app.py")
    for line in lines:
        text = text.replace(f"line {line}\n", f"changed {line}\n")
    return {"app.py": text}


async def test_a_pull_request_shows_each_kind_of_change(repo, api):
    repo.commit({"old.txt": "moved\n", "gone.txt": "bye\n"})
    files = {"old.txt": None, "新 name.txt": "moved\n", "gone.txt": None, "logo.png": b"\0\1"}
    pr = repo.open_pr(files | edited(repo, 13) | {"big.txt": "wide line\n" * 40_000}, fork=True)

    listed = {file.path: file for file in await api.files(1)}
    assert {path: (file.status, bool(file.patch)) for path, file in listed.items()} == {
        "app.py": ("modified", True),
        "big.txt": ("added", False),
        "gone.txt": ("removed", True),
        "logo.png": ("added", False),
        "新 name.txt": ("renamed", False),
    }
    assert listed["app.py"].patch.startswith("@@ -10,7 +10,7 @@")
    assert listed["新 name.txt"].previous_path == "old.txt"
    assert "+changed 13\n" in await api.diff(1)

    pull = await api.pull(1)
    assert (pull.head_sha, pull.changed_files, pull.from_fork) == (pr.head_sha, 5, True)
    assert Pull.model_validate_json(pull.model_dump_json()) == pull
    assert [commit.author_login for commit in await api.commits(1)] == ["maintainer"]


async def test_all_that_github_lists_of_a_huge_pull_request_is_read(repo, api):
    repo.open_pr({f"src/{n}.py": f"value = {n}\n" for n in range(3001)})
    assert len({file.path for file in await api.files(1)}) == 3000
    assert (await api.pull(1)).changed_files == 3001


async def test_a_rebase_shows_in_the_list_of_pull_requests(repo, api):
    pr = repo.open_pr()
    repo.commit({"c.txt": "c\n"})
    pr.rebase()
    assert (await api.open_pulls())[0].head_sha == pr.head_sha
    assert [commit.message for commit in await api.history()] == ["Change files", "First commit"]


async def test_files_are_read_at_a_commit(github, repo, api, tmp_path):
    sha = repo.commit({"文档/a #1?.md": "hello\n", "list.json": '[{"git_url": "x"}]'})
    repo.commit({"文档/a #1?.md": "later\n"})
    for _ in ("fresh", "cached"):
        assert await api.file("文档/a #1?.md", sha) == b"hello\n"
        assert await api.file("list.json", sha) == b'[{"git_url": "x"}]'
        assert await api.file("文档", sha) is await api.file("absent", sha) is None
    assert await api.file("../issues", sha) is None
    assert not github.count("issues")
    assert {entry.path for entry in (await api.tree(sha)).files} == set(repo.paths())

    (folder := tmp_path / "archives").mkdir()
    assert not await api.archive(sha, folder / "small.zip", 100)
    assert await api.archive(sha, folder / "web.zip", 1 << 20)
    assert [path.name for path in folder.iterdir()] == ["web.zip"]
    assert f"acme-web-{sha[:7]}/app.py" in zipfile.ZipFile(folder / "web.zip").namelist()


async def test_the_bot_opens_finds_and_closes_its_own_pull_request(github, client, repo, api):
    repo.open_pr(branch="bot/fix", fork=True, by="stranger")
    assert await api.branch_sha("bot/fix") is await api.pull_for_branch("bot/fix") is None
    await api.create_branch("bot/fix", (await api.commit("main")).sha)
    await api.put_file("notes.md", b"one", branch="bot/fix", message="Add")
    sha = await api.put_file("notes.md", b"two", branch="bot/fix", message="Change")
    made = await api.create_pull(head="bot/fix", base="main", title="Fix", body="")
    assert (made.head_sha, repo.pulls[1].read("notes.md")) == (sha, "two")
    with pytest.raises(Rejected, match="already exists"):
        await api.create_pull(head="bot/fix", base="main", title="Fix", body="")

    await api.close_pull(made.number)
    repo.delete_branch("bot/fix")
    found = await api.pull_for_branch("bot/fix")
    assert (found.number, found.is_open, list(repo.branches)) == (2, False, ["main"])

    github.repository("empty", files={})
    assert await client.repo("acme/empty").branch_sha("main") is None
    with pytest.raises(Refusal, match="owner/name"):
        client.repo("acme/web/issues")


@pytest.mark.parametrize("anchor", [{"line": 108}, {"start_line": 12, "line": 50}])
async def test_one_anchor_outside_the_diff_fails_the_whole_review(repo, api, anchor):
    pr = repo.open_pr(edited(repo, 13, 50))
    comments = [NewComment(path="app.py", body="?", **where) for where in ({"line": 12}, anchor)]
    with pytest.raises(Rejected, match=r"(?i)line") as refused:
        await api.create_review(1, pr.head_sha, "Summary", comments)
    assert (refused.value.status, pr.reviews) == (422, [])


async def test_threads_follow_their_lines_and_show_what_people_thought(github, connect, repo):
    api = connect(**github.install_app()).repo("acme/web")
    pr = repo.open_pr(edited(repo, 13, 50))
    comments = [
        NewComment(path="app.py", start_line=12, line=13, body="First"),
        NewComment(path="app.py", start_line=50, line=50, body="Second"),
    ]
    review = await api.create_review(1, pr.head_sha, "Summary", comments)
    first, second = pr.review_comments
    first.thumbs_down()
    first.reply("No")
    pr.reviews[0].react("+1")
    pr.push({"app.py": "new\n" + pr.read("app.py").replace("changed 50", "mended")})

    moved, outdated = await api.threads(1)
    assert (moved.line, moved.thumbs_down, outdated.outdated) == (14, ("maintainer",), True)
    assert [c.author for c in moved.comments] == ["gugabobo[bot]", "maintainer"]
    assert [r.content for r in await api.review_reactions(review.node_id)] == ["+1"]

    second.reply("Fixed")
    await api.resolve_thread(outdated.id)
    await api.edit_review(1, review.id, "Updated")
    assert second.resolved
    assert (await api.reviews(1))[0].body == "Updated"
    listed = [(c.number, c.line, c.thumbs_down) for c in await api.review_comments(1)]
    assert listed == [(1, 14, 1), (1, None, 0), (1, 14, 0), (1, None, 0)]


async def test_nobody_vouches_for_the_code_of_a_deleted_fork(repo, api):
    """GitHub then names no head repository, which its descriptions, and so the fake, forbid."""
    repo.open_pr(by="stranger", fork=True)
    gone = (await api.pull(1)).model_copy(update={"head_repository": None, "head_pushed_at": None})
    assert not await trust.in_code(None, gone, datetime.now(UTC), "stranger")
