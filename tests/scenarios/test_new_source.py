"""The source that CONTRIBUTING.md shows, added as it says to a copy of the package."""

import shutil

import pytest

from scripts.reference import ROOT
from tests.manual import examples


def add_the_source(world):
    keys, module = examples("Adding a source")
    package = shutil.copytree(ROOT / "gugabobo", world.root / "site/gugabobo")
    with (package / "config/policy/sources.py").open("a") as file:
        file.write(f"\n\n{keys}")
    (package / "tasks/projects/sources/stale_issues.py").write_text(module)
    world.env["PYTHONPATH"] = str(package.parent)


@pytest.mark.slow
async def test_a_source_is_one_file_and_one_registration(shop):
    world, repo = shop.world, shop.repo
    add_the_source(world)
    fresh, foreign, stale = (repo.open_issue(by=by) for by in ("maintainer", "x", "maintainer"))
    foreign.updated_at = stale.updated_at = "2020-01-01T00:00:00Z"

    shop.project({"type": "stale-issues", "dayz": 7})
    mistake = (await world.cli("config", "sync", ok=False, installed=True)).stderr
    assert "sources[0]: " in mistake and "Did you mean days?" in mistake

    shop.project({"type": "stale-issues", "days": 7})
    said = (await world.cli("run", "web", installed=True)).stdout
    assert f"{foreign.reference} needs an owner's approval" in said
    assert (fresh.labels, foreign.labels, stale.labels) == ([], [], ["gugabobo:done"])

    stale.updated_at = foreign.updated_at
    said = (await world.cli("run", "web", installed=True)).stdout
    assert f"#{stale.number}: this request has been dealt with" in said and len(shop.runs) == 1
    assert f"fresh number={fresh.number}" in said
