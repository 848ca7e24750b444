"""From an issue to a merge, on the installed command."""

import json
import os
import subprocess
import sys

import pytest

from gugabobo.reports.tables import Verdict
from tests import buggy_projects
from tests.scenarios import fixing
from tests.waiting import until


@pytest.mark.parametrize("where", [pytest.param("telegram", marks=pytest.mark.slow), "qq"])
async def test_an_issue_becomes_a_merge_of_the_commit_on_the_card(world, runner_image, where):
    repo = fixing.prepare(world, runner_image)
    issue = repo.open_issue(fixing.TITLE, fixing.BODY)
    owners = {name: world.owner(name) for name in ("telegram", "qq")}
    owner, platform = owners[where], world.platform(where)
    await world.start(installed=True, telegram_webhook_secret="webhook-secret")

    cards = {name: await person.next_message() for name, person in owners.items()}
    (pr,) = repo.pulls
    assert pr.read("stats.py") == fixing.MENDED and "Closes #1" in pr.body
    assert [(review.state, review.commit_id) for review in pr.reviews] == [
        ("COMMENTED", pr.head_sha)
    ]
    for card in cards.values():
        assert pr.head_sha[:7] in card and "已证明" in card and "还没有审查" not in card

    pr.check("test")
    stranger = platform.person(70707)
    said = await stranger.says("同意合并")
    assert "主人" in await stranger.next_message()
    forged = json.dumps(said.raw).replace(stranger.id, owner.id)
    path = {"telegram": "/telegram/events", "qq": "/onebot/v11/events"}[where]
    answer = await world.http.post(path, content=forged, headers={"Authorization": ""})
    assert answer.status_code in (401, 403)
    await world.settle()
    assert not pr.merged and not owner.unread

    pr.push({"NOTES": "slipped in"}, by="maintainer")
    pr.check("test")
    await owner.says("同意合并", quote=cards[where])
    second = await owner.message_with(f"{pr.head_sha[:7]} → main")
    await world.settle()
    assert not pr.merged

    await owner.says("同意合并", quote=second)
    await until(lambda: pr.merged)
    assert repo.merges == [(pr.number, pr.head_sha, "main")] and not issue.is_open
    for person in owners.values():
        await person.message_with("🎉 已合并 acme/stats#2")
    (judged,) = (await world.http.get("/github-issues")).json()
    assert (judged["pr_number"], judged["state"]) == (pr.number, "pr_merged")
    await until(lambda: [(row.merged, row.corrected) for row in world.rows(Verdict)] == [(1, 1)])


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("project", [buggy_projects.jinja, buggy_projects.go])
async def test_the_loop_proves_a_fix_in_a_real_project(world, runner_image, project):
    files, fix = project()
    repo = fixing.prepare(world, runner_image, files, fix, ci={"test": "success"})
    repo.open_issue("It gives a wrong result", "See the title.")
    owner = world.owner()
    await world.start(owner_qq_ids=None)
    await until(lambda: owner.unread, seconds=800)
    assert "已证明" in await owner.next_message()
    await owner.says("同意合并")
    await owner.message_with("🎉")
    assert {path: repo.read(path) for path in fix} == fix


@pytest.mark.slow
async def test_light_commands_and_idle_scans_import_no_heavy_library(world):
    world.github.repository("quiet", files={"README": "nothing to do"})
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    for command in (["--help"], ["status"], ["review", "scan"], ["issue", "scan"]):
        report = (await world.cli(*command, installed=True)).stderr
        imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
        assert "typer" in imported
        assert not imported & {"litellm", "aiogram", "pydantic_ai"}, command


@pytest.mark.slow
@pytest.mark.parametrize(
    ("docker", "language", "simulated", "merged"),
    [(True, "en", "SIMULATED", "Merged"), (False, "", "模拟", "已合并")],
)
def test_the_demo_merges_when_the_newcomer_says_so(
    request, tmp_path, docker, language, simulated, merged
):
    if docker:
        request.getfixturevalue("runner_image")
    engine = {} if docker else {"DOCKER_HOST": f"unix://{tmp_path}/no-such-socket"}
    played = subprocess.run(
        [sys.executable, "-m", "tests.demo"],
        input="hello\n同意合并\n",
        env=os.environ | engine | {"GUGABOBO_LANGUAGE": language},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert simulated in played and f"{merged} acme/stats" in played and fixing.MENDED in played
    assert ("Proven" in played or "已证明" in played) == docker
