"""A key that a service or a model says back, or that stands in the policy, goes no further.

Each story shows that the words arrived, masked. `world` then looks for its own token everywhere.
"""

import math
from contextlib import aclosing

import pytest

from benchmarks.review.checkouts import git
from gugabobo.chat.drafts.tables import Draft
from gugabobo.chat.memory.tables import Conversation
from gugabobo.config.environment import SettingsSource
from gugabobo.ops import watchdog
from gugabobo.services import Services
from gugabobo.tasks.fix.tables import IssueRun
from tests.fakes.github import TOKEN
from tests.fakes.models import Reply
from tests.faults.test_masking import LEAKY, MASKED
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script
from tests.scenarios.test_memory import is_summary
from tests.waiting import until
from tests.world.tools import uses
from tests.world.workshop import SIGN, report

SHAPED = "sk-" + "a1B2" * 10


@pytest.mark.slow
async def test_in_a_summary_a_new_rule_and_a_tools_refusal(world):
    world.models.on(is_summary, LEAKY)
    await world.start(llm_summary_trigger_tokens=30, llm_summary_keep_recent_tokens=10)
    owner = world.owner()
    await uses(world, owner, "edit_agent_guidance", name="rules.md", content=LEAKY)
    (draft,) = await until(lambda: world.rows(Draft))
    assert draft.content.strip() == MASKED
    await uses(world, world.owner("qq"), "send_qq_message", recipient=TOKEN, content="hello")
    assert any("[redacted]" in str(call.results) for call in world.models.calls)
    await owner.says("one more turn")
    await until(lambda: [row for row in world.rows(Conversation) if row.summary == MASKED])


@pytest.mark.slow
async def test_in_why_a_channel_is_offline_or_refused_a_draft(world):
    owner, refusal = world.owner(), {"status": "failed", "retcode": 100, "message": LEAKY}
    await world.start(channel_offline_seconds=0.2, napcat_check_seconds=0.1)
    world.qq.fail("/send_", status=200, json=refusal)
    await uses(world, owner, "send_qq_message", recipient=20002, content="hello")
    await owner.message_with("确认发送 #1")
    await owner.says("确认发送 #1")
    assert MASKED in await owner.message_with("失败")

    world.qq.fail("/get_status", status=200, json=refusal, times=math.inf)
    assert MASKED in await owner.message_with("qq")
    assert MASKED in (await world.http.get("/runtime")).text
    assert MASKED in (await (await world.spawn("doctor")).ended()).stdout


@pytest.mark.parametrize("status", [400, 500])
async def test_in_a_providers_failure_to_review_at_the_terminal(world, status):
    world.models.on("", Reply(LEAKY, status=status))
    git(world.home, "init", "--quiet", "--initial-branch=main")
    git(world.home, "commit", "--quiet", "--allow-empty", "--message", "Start")
    (world.home / "app.py").write_text("PRICE = 1\n")
    git(world.home, "add", "app.py")
    assert MASKED in (await world.cli("review", "local", ok=False)).stderr


async def test_in_the_notice_of_an_outage_and_in_the_apis_refusal(world):
    fixing.prepare(world, "unused").open_issue()
    world.models.on(fixing.JUDGE, Reply(LEAKY, status=500))
    owner = world.owner()
    await world.start(trouble_seconds=0.4)
    await owner.message_with(MASKED)
    assert "[redacted]" in (await world.http.patch("/settings", json={TOKEN: "1"})).text


async def test_in_why_github_refused_to_show_a_board(desk):
    desk.project({"type": "gh-project", "number": 1})
    refusal = {"errors": [{"type": "UNPROCESSABLE", "message": LEAKY}]}
    desk.world.github.fail("POST .*graphql", status=200, json=refusal)
    shown = await (await desk.world.spawn("run", "web", "--dry-run")).ended()
    assert MASKED in shown.output


async def test_in_a_reviewers_instructions(desk):
    model, pull = Script(desk.world), desk.repo.open_pr()
    desk.write("gugabobo.yaml", review_requests={"instructions": SHAPED})
    pull.request_review()
    await desk.world.start()
    await until(lambda: pull.reviews)
    assert "[redacted]" in model.readings[0].system and SHAPED not in model.readings[0].text


async def test_in_the_reason_for_an_issues_verdict(world):
    fixing.prepare(world, "unused").open_issue()
    world.models.on(fixing.JUDGE, {"worthwhile": False, "confidence": 1, "rationale": LEAKY})
    await world.cli("issue", "scan")
    assert [run.rationale for run in world.rows(IssueRun)] == [MASKED]


async def test_in_a_policy_that_does_not_load(desk):
    desk.write("gugabobo.yaml", reporting=TOKEN)
    await desk.world.start()
    assert "[redacted]" in await desk.world.owner().next_message()


async def test_in_the_prompt_that_a_dry_run_prints(desk):
    desk.agent("engineer", instructions=LEAKY)
    assert MASKED in (await desk.run(desk.repo.open_issue().reference, "--dry-run")).stdout


@pytest.mark.slow
async def test_in_an_agents_instructions_and_escaped_in_its_report(shop):
    """Escaped, it passes the mask on what the agent prints, and is whole again once read."""
    shop.agent("engineer", instructions=SHAPED, allowed_operations=["label", "open-issue"])
    wishes = [
        {"type": "label", "labels": [SHAPED]},
        {"type": "open-issue", "title": SHAPED, "body": SHAPED},
    ]
    says = report(actions=wishes).replace("sk-", r"\u0073k-")
    shop.world.models.on(SIGN, {"files": {}, "log": "", "says": says})
    issue = shop.repo.open_issue()
    await shop.run(issue.reference)
    opened = shop.repo.issues[-1]
    assert opened.title == "[redacted]" and opened.body.startswith("[redacted]")
    assert "[redacted]" in issue.labels
    assert "[redacted]" in shop.runs[0].system and SHAPED not in shop.runs[0].text


@pytest.mark.slow
async def test_in_a_removed_line_wherever_the_diff_is_shown(shop):
    """The stored patch keeps the line, or it would not apply. Each of its readers masks it."""
    world, owner = shop.world, shop.world.owner()
    shop.repo.commit({"app.py": f"KEY={SHAPED}\nPRICE = 1\n"})
    limits = {"require_human_approval_for_push": True}
    shop.agent("engineer", allowed_operations=["open-pr"], limits=limits)
    shop.does(files={"app.py": "PRICE = 2\n"})
    shop.repo.open_issue(labels=["gugabobo:queued"])
    await world.start()
    await owner.message_with("/approve")
    await world.settle()
    for shown in (
        str([(each.text, each.files) for each in owner.messages]),
        (await world.cli("improve", "show", 1)).stdout,
        (await world.cli("improve", "show", 1, "--json")).stdout,
        (await world.http.get("/improvements/1")).text,
        (await world.http.get("/dashboard/approvals/1")).text,
    ):
        assert "[redacted]" in shown and SHAPED not in shown


@pytest.mark.slow
async def test_in_a_summary_that_an_owner_sets(world):
    await world.cli("summary", "set", "qq:user:20001", LEAKY)
    assert [row.summary for row in world.rows(Conversation)] == [MASKED]


@pytest.mark.slow
async def test_in_a_notice_that_goes_around_the_database(world):
    owner, services = world.owner(), Services(SettingsSource(world.home / ".env", world.env))
    async with aclosing(services):
        await watchdog.tell_directly(services, LEAKY, {("qq", world.owner("qq").id)})
    assert MASKED in await owner.next_message()
