"""Real git, with no container."""

import asyncio
import base64
from datetime import UTC, datetime

import pytest
from aiohttp import web

from gugabobo import fence
from gugabobo.errors import Later, NotFound, Refusal
from gugabobo.sandbox import Author, BranchTaken, Remote, Sandbox
from gugabobo.sandbox.git import Git
from gugabobo.sandbox.trees import Trees
from tests.fakes.server import FakeServer

BOT, NOON = Author("咕嘎", "bot@example.com"), datetime(2027, 1, 2, 12, tzinfo=UTC)


async def test_a_stored_patch_gives_the_same_bytes_and_the_same_commit(sandbox, repository):
    before = {
        ".gitattributes": "*.py -diff\n",
        "gbk.txt": "你好\n".encode("gbk"),
        "crlf.py": "one\r\ntwo\r\n",
        "gone.txt": "a\nb\n",
        "link": "was a file\n",
    }
    after = {
        "gbk.txt": "再见\n".encode("gbk"),
        "crlf.py": "one\r\n++ diff --git a b \r\n",
        "gone.txt": None,
        "link": ("crlf.py",),
        "图 片.png": bytes(range(256)),
        "late-nul.txt": b"x" * 9000 + b"\0\n",
        "empty": "",
    }
    base = repository.push(before)
    theirs = repository.push(after, "theirs")
    async with sandbox.workspace(repository.remote, "theirs", name="read", base="main") as ws:
        assert (ws.head, ws.base) == (theirs, base)
        change = await ws.change(whole=True)
    assert {file.path: (file.status, file.added, file.removed) for file in change.files} == {
        "crlf.py": ("modified", 1, 1),
        "empty": ("added", 0, 0),
        "gbk.txt": ("modified", 1, 1),
        "gone.txt": ("deleted", 0, 2),
        "late-nul.txt": ("added", 1, 0),
        "link": ("modified", 1, 1),
        "图 片.png": ("added", 0, 0),
    }
    assert "\0" not in change.patch and "+++ diff --git a b \r\n" in change.patch

    made = set()
    for _ in range(2):
        async with sandbox.workspace(repository.remote, base, name="ship") as ws:
            await ws.apply(change.patch)
            made.add(await ws.commit("Mend it", BOT, NOON))
            await ws.push("fix")
    assert made == {repository.tip("fix")}
    assert repository.tip("fix^{tree}") == repository.tip("theirs^{tree}")
    assert repository.on_remote("log", "-1", "--format=%an %cn", "fix").decode() == "咕嘎 咕嘎\n"


async def test_reading_stays_inside_the_commit(repository, tmp_path):
    (secret := tmp_path / "secret").write_text("the host's")
    repository.push({"a/b.txt": "\ufeffhello", "out": (str(secret),)})
    trees = Trees(Git(repository.bare))
    assert list(await trees.listing("main")) == ["a/b.txt", "out"]
    assert await trees.read("main", "a/b.txt") == "hello"
    assert await trees.read("main", "out") == str(secret)
    for path in ("a", "", "nothing", "../secret", str(secret), "a/b.txt\nout"):
        assert await trees.read("main", path) is None


async def test_bad_refs_and_patches_are_refused_by_name(sandbox, workspace, repository):
    for ref, error in [("gone", NotFound), ("f" * 40, NotFound), ("a:b", Refusal)]:
        with pytest.raises(error, match=ref):
            async with sandbox.workspace(repository.remote, ref, name="other"):
                pass
    patch = repository.patch({"greeting.txt": "hello\n"})
    await workspace.apply(patch)
    with pytest.raises(Refusal, match="does not apply"):
        await workspace.apply(patch)
    assert (await workspace.change()).files[0].added_text == "hello"


async def test_a_push_never_overwrites_a_commit_or_moves_the_default_branch(workspace, repository):
    await workspace.apply(repository.patch({"greeting.txt": "hello\n"}))
    first = await workspace.commit("Mend it", BOT, NOON)
    base, theirs = repository.tip("main"), repository.push({"theirs.txt": "mine"}, "taken")
    for expected in (None, base, theirs):
        with pytest.raises(BranchTaken) as refusal:
            await workspace.push("taken", expected)
        assert refusal.value.found == theirs == repository.tip("taken")
    with pytest.raises(Refusal, match="default branch"):
        await workspace.push("main", base)
    assert repository.tip("main") == base

    await workspace.push("fix")
    second = await workspace.commit("And again", BOT, NOON)
    await workspace.push("fix", first)
    assert repository.tip("fix") == second


async def test_a_conflict_is_left_marked_and_ends_in_a_merge_commit(sandbox, repository):
    repository.push({"greeting.txt": "helo\n"})
    ours = repository.push({"greeting.txt": "hello\n"}, "fix")
    repository.git("reset", "-q", "--hard", "HEAD~")
    theirs = repository.push({"greeting.txt": "hi\n", ".github/workflows/ci.yml": "on: push\n"})
    async with sandbox.workspace(repository.remote, "fix", name="repair", base="main") as ws:
        assert await ws.merge("main") == await ws.unresolved() == ["greeting.txt"]
        with pytest.raises(Refusal, match=r"conflict markers: greeting\.txt"):
            await ws.commit("Merge", BOT, NOON)
        marked = f"-<<<<<<< HEAD\n hello\n-=======\n-hi\n->>>>>>> {theirs}\n"
        await ws.apply(f"--- a/greeting.txt\n+++ b/greeting.txt\n@@ -1,5 +1 @@\n{marked}")
        assert [file.path for file in (await ws.change()).files] == ["greeting.txt"]
        await ws.commit("Merge", BOT, NOON)
        await ws.push("fix", ours)
        assert await ws.merge("main") == []
    assert (repository.tip("fix^1"), repository.tip("fix^2")) == (ours, theirs)
    assert repository.on_remote("show", "fix:greeting.txt") == b"hello\n"
    assert repository.on_remote("show", "fix:.github/workflows/ci.yml") == b"on: push\n"


async def test_installs_that_share_a_cache_can_open_it_at_once(settings, repository):
    head = repository.push({"greeting.txt": "helo\n"})

    async def opened(number):
        async with (sandbox := Sandbox(settings)).workspace(
            repository.remote, name=f"task-{number}"
        ) as ws:
            await sandbox.aclose()
            return ws.head

    assert await asyncio.gather(*map(opened, range(4))) == [head] * 4


async def test_each_fetch_asks_for_a_token_and_none_is_kept(sandbox, repository):
    repository.push({"greeting.txt": "helo\n"})
    repository.on_remote("update-server-info")
    issued = []

    async def token():
        issued.append(f"short-lived-token-{len(issued)}")
        return issued[-1]

    async def serve(request):
        valid = base64.b64encode(f"x-access-token:{issued[-1]}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {valid}":
            return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        return web.FileResponse(repository.bare / request.match_info["path"])

    (server := FakeServer()).app.router.add_get("/{path:.*}", serve)
    async with server, sandbox.workspace(Remote(server.url, token), name="a", base="main") as ws:
        assert ws.head == repository.tip("main")
        stored = b"".join(path.read_bytes() for path in sandbox.root.rglob("*") if path.is_file())
    assert len(issued) == 2 and b"short-lived" not in stored


async def test_nothing_is_pushed_once_the_lease_has_run_out(workspace, repository):
    await workspace.apply(repository.patch({"late.txt": "late\n"}))
    await workspace.commit("Late", BOT, NOON)
    fence.held_until.set(lambda: 0)
    with pytest.raises(Later):
        await workspace.push("late")
    assert not repository.on_remote("branch", "--list", "late")
