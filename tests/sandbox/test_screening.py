import pytest

from gugabobo.config.redaction import Redactor
from gugabobo.locales import Catalog
from gugabobo.sandbox import Change, FileChange, screen

TWO_TESTS = "def test_a():\n    assert a()\n\ndef test_b():\n    assert b()\n    assert c()\n"


async def test_what_blocks_a_push_and_what_is_only_flagged(sandbox, repository, settings):
    token = settings.github_token.get_secret_value()
    names = ("gone", "fewer", "looser", "skipped", "better")
    repository.push({f"tests/test_{name}.py": TWO_TESTS for name in names} | {"old.txt": token})
    files = {
        "config.py": f"TOKEN = '{token}'\n",
        "blob.bin": b"\0\xff" + token.encode(),
        "old.txt": None,
        ".GitHub/Workflows/ci.yml": "on: push\n",
        "docs/.github/workflows/example.yml": "on: push\n",
        "absolute": ("/etc/hostname",),
        "a/upward": ("../../outside",),
        "a/inside": ("../config.py",),
        "a/top": ("..",),
        "chained": ("a/top/..",),
        "into-git": (".git/config",),
        "tests/test_gone.py": None,
        "tests/test_fewer.py": TWO_TESTS.replace("def test_b", "def b"),
        "tests/test_looser.py": TWO_TESTS.replace("assert c()", "c()"),
        "tests/test_skipped.py": f"@pytest.mark.skip\n{TWO_TESTS}",
        "tests/test_better.py": TWO_TESTS.replace("c()", "c() == 3") + "    assert d()\n",
    }
    async with sandbox.workspace(repository.remote, name="task-1") as ws:
        await ws.apply(repository.patch(files))
        change = await ws.change()

    found = screen(change, Redactor(settings))
    assert {(finding.kind, finding.path) for finding in found.blocks} == {
        ("secret", "config.py"),
        ("secret", "blob.bin"),
        ("protected", ".GitHub/Workflows/ci.yml"),
        *(("link", path) for path in ("absolute", "a/upward", "chained", "into-git")),
    }
    assert {(finding.kind, finding.path) for finding in found.flags} == {
        ("test_deleted", "tests/test_gone.py"),
        *(("test_weakened", f"tests/test_{name}.py") for name in ("fewer", "looser", "skipped")),
    }
    assert all(f.path in f.render(Catalog("zh")) for f in (*found.blocks, *found.flags))

    def protected(*patterns):
        return {f.path for f in screen(change, str, patterns).blocks if f.kind == "protected"}

    assert protected("docs/") == {"docs/.github/workflows/example.yml", ".GitHub/Workflows/ci.yml"}
    assert not protected("!.github/workflows/")


@pytest.mark.parametrize("in_its_place", [None, "A plain file\n"])
async def test_a_submodule_cannot_be_removed_or_replaced(sandbox, repository, in_its_place):
    commit = repository.push({"greeting.txt": "helo\n"})
    (repository.clone / "lib").mkdir()
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
    repository.push({})
    (repository.clone / "lib").rmdir()
    async with sandbox.workspace(repository.remote, name="task-1") as ws:
        await ws.apply(repository.patch({"lib": in_its_place}))
        found = screen(await ws.change(), str)
    assert [(finding.kind, finding.path) for finding in found.blocks] == [("submodule", "lib")]


def test_a_change_too_large_to_read_is_blocked():
    one = FileChange("a.txt", "added", 1, 0)
    for change in (Change("x" * 2_000_001, (one,)), Change("x", (one,) * 301)):
        assert [finding.kind for finding in screen(change, str).blocks] == ["size"]
