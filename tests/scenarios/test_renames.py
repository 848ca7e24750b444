"""A repository that is renamed is still the same one."""

import pytest

from gugabobo.tasks.fix.tables import IssueRun
from tests.scenarios import fixing

pytestmark = pytest.mark.slow

FIXED = {"app.py": "PRICE = 2\n"}


async def test_a_renamed_repository_keeps_its_rules(desk):
    world, rules = desk.world, {"required_checks": ["test", "e2e"], "allowed_operations": []}
    desk.write(
        "policies/repos.yaml",
        repos={"acme/gone": {}, "acme/web": {"agents": ["engineer"], **rules}},
    )
    world.configure(github_organization="acme")
    pr = desk.repo.open_pr(FIXED)
    pr.check("test")
    await world.cli("pr", "approve-merge", pr.reference, "--sha", pr.head_sha)
    desk.repo.rename("site")
    await world.cli("review", "scan")
    await world.cli("pr", "sync-all")
    world.github.fail("GET /repos/acme/gone$", times=99, status=403, json={"message": "SAML"})
    world.github.fail("GET /repos/acme/web$", status=401, json={"message": "Expired"})
    assert (
        "Expired"
        in (await world.cli("pr", "sync", pr.reference.replace("web", "site"), ok=False)).stderr
    )
    assert not (pr.merged or world.models.calls)
    pr.check("e2e")
    await world.cli("pr", "sync-all")
    assert pr.merged


async def test_after_a_rename_a_comment_still_buys_no_second_fix(world):
    repo = fixing.prepare(world, "no-such-image")
    issue = repo.open_issue(fixing.TITLE, fixing.BODY)
    await world.cli("issue", "scan")
    repo.rename("maths")
    world.configure(github_issue_auto_fix_repositories="acme/maths")
    issue.comment("Also for floats.")
    await world.cli("issue", "scan")
    assert [run.status for run in world.rows(IssueRun)] == ["failed", "awaiting_owner"]


async def test_a_fix_in_a_renamed_repository_keeps_off_its_protected_paths(shop):
    world = shop.world
    shop.write(
        "policies/repos.yaml",
        repos={"acme/web": {"agents": ["engineer"], "protected_paths": ["app.py"]}},
    )
    world.configure(github_organization="acme", github_issue_auto_fix_repositories="acme/site")
    world.models.on(fixing.JUDGE, {"worthwhile": True, "confidence": 1, "rationale": "Small."})
    world.models.codes(files=FIXED, says=fixing.REPORT)
    shop.repo.rename("site")
    shop.repo.open_issue("Wrong price")
    await world.cli("issue", "scan")
    assert (shop.tasks[-1].outcome, shop.repo.pulls) == ("blocked", [])
