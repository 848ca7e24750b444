"""An approval covers the commit that an owner was shown, and no other."""

import hashlib
import itertools

from gugabobo.approvals import Approval
from tests.waiting import until


async def test_a_push_voids_an_approval_that_waits_for_its_checks(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    await world.start(owner_qq_ids=None)
    assert "Approved" in await owner.asks(f"/merge acme/web#1@{pr.head_sha}")
    await owner.message_with("required check")

    repo.ci = {"test": "success"}
    pr.push({"b": "unseen"})
    assert "There is a new commit" in await owner.next_message()
    await world.settle()
    assert [card.status for card in world.rows(Approval)] == ["void", "pending"]
    assert not world.github.count("PUT .*/merge")


async def test_a_card_lists_the_files_of_its_own_commit(world, repo):
    pr = repo.open_pr({"first.txt": "1"})
    world.github.before("GET .*/files", lambda: pr.push({"second.txt": "2"}))
    row = (await world.cli("pr", "show", pr.reference, "--json")).json
    assert (row["head_sha"], row["paths"]) == (pr.head_sha, ["first.txt", "second.txt"])


def look_alikes(repo, *contents):
    """Two real commits whose SHAs start with the same seven digits, found as a forger would."""
    git, parent = repo.git, repo.head_sha
    commits = [git.commit(parent, files, "A change", "stranger") for files in contents]
    texts = [git.run("cat-file", "commit", sha) for sha in commits]
    tried = ({}, {})
    for number in itertools.count():
        side = number % 2
        text = b"%s\n%d\n" % (texts[side], number)
        short = hashlib.sha1(b"commit %d\0%s" % (len(text), text)).hexdigest()[:7]
        tried[side][short] = text
        if short in tried[1 - side]:
            break
    store = ("hash-object", "-w", "-t", "commit", "--stdin")
    return [git.text(*store, stdin=each[short]) for each in tried]


async def test_seven_digits_do_not_approve_a_commit_made_to_share_them(world, repo):
    shown, forged = look_alikes(repo, {"a": "harmless"}, {"a": "harmful"})
    repo.ci = {"test": "success"}
    repo.set_branch("change", shown)
    pr, owner = repo.open_pr(branch="change"), world.owner()
    await world.start(owner_qq_ids=None)
    await owner.says("/merge acme/web#1")
    await owner.message_with("look at the card")

    repo.set_branch("change", forged)
    await owner.message_with("There is a new commit")
    assert "Two different commits" in await owner.asks(f"/merge acme/web#1@{shown[:7]}")
    assert [card.status for card in world.rows(Approval)] == ["void", "pending"]

    assert "Approved" in await owner.asks(f"/merge acme/web#1@{forged}")
    await until(lambda: pr.merged)
