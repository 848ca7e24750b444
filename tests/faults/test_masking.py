"""A key that turns up in a file, an alert or a command's arguments goes no further.

`world` looks for its own credentials everywhere when a story ends. These put one in its way.
"""

import json

import pytest

from gugabobo.chat.memory import archive
from gugabobo.config import Settings
from gugabobo.config.redaction import Redactor
from gugabobo.errors import Later
from gugabobo.jobs import enqueue
from gugabobo.jobs.worker import Worker
from gugabobo.ops.deployment.tables import Deployment
from gugabobo.releases.tables import PullRequest
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.tables import Feedback
from tests.fakes.github import TOKEN
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script
from tests.unit.test_jobs import WORK, rows
from tests.waiting import until
from tests.web.conftest import ok
from tests.world.tools import uses

LEAKY, MASKED = f"TOKEN = '{TOKEN}'", "TOKEN = '[redacted]'"
PEM = "-----BEGIN PRIVATE KEY-----\n" + f"{'QUJD' * 16}\n" * 3 + "-----END PRIVATE KEY-----\n"


async def test_in_what_an_owner_types_at_the_terminal_or_sends_to_the_api(world, repo):
    repo.open_pr(), repo.open_pr()
    await world.start()
    await world.cli("feedback", "add", LEAKY)
    await ok(world.http.post("/feedbacks", json={"content": LEAKY}))
    await world.cli("improve", "create", 1, "--scope", LEAKY)
    await ok(world.http.post("/improvements", json={"feedback_id": 2, "scope": LEAKY}))
    await world.cli("pr", "reject-merge", "acme/web#1", "--reason", LEAKY)
    await world.cli("pr", "approve-merge", "acme/web#2", stdin="n\n", ok=False)
    rejection = {"reason": LEAKY, "confirm_text": "REJECT"}
    await ok(world.http.post("/prs/2/reject-merge", json=rejection), 202)
    await world.cli("deployment", "report", "failed", repo.head_sha, "--detail", LEAKY)
    assert [row.content for row in world.rows(Feedback)] == [MASKED] * 2
    assert [row.scope for row in world.rows(Improvement)] == [MASKED] * 2
    assert [row.corrections for row in world.rows(PullRequest)] == [[MASKED]] * 2
    assert [row.detail for row in world.rows(Deployment)] == [MASKED]


async def test_in_a_file_that_the_reviewer_looks_up(world):
    model = Script(world)
    files = {"config.py": LEAKY, "key.pem": f"{PEM}after\n", f"{TOKEN}.bak": ""}
    world.github.repository("web", files).open_pr()
    looks = [("read_file", {"path": "config.py"}), ("search", {"text": "TOKEN ="})]
    looks += [("read_file", {"path": "key.pem", "start_line": line}) for line in (1, 3)]
    looks += [("search", {"text": "JDQU"}), ("search", {"text": ".bak"})]
    world.models.on(lambda call: not call.results, Reply(tools=looks))
    await model.scan()
    read, found, *pem, inside_the_key, by_name = model.readings[-1].results
    assert inside_the_key == "No match."
    assert MASKED in read and MASKED in found and "[redacted]" in by_name
    assert ["QUJD" not in part and "6 after" in part for part in pem] == [True, True]


@pytest.mark.parametrize(("before", "after"), [("", PEM), (PEM, "")], ids=["added", "removed"])
async def test_in_a_diff_that_adds_or_removes_a_private_key(world, before, after):
    model = Script(world)
    repo = world.github.repository("web", {"keys.txt": f"{before}one\n"})
    repo.open_pr({"keys.txt": f"{after}two\n"})
    await model.scan()
    read = model.readings[-1].prompt
    assert "QUJD" not in read and "PRIVATE KEY" not in read and "+two" in read


async def test_in_a_file_that_is_read_to_judge_an_issue(world):
    fixing.prepare(world, "unused", files={"config.py": LEAKY}).open_issue()
    world.configure(github_issue_auto_fix_repositories=None)
    world.models.on(lambda call: not call.results, Reply.tool("read_file", path="config.py"))
    await world.cli("issue", "scan")
    assert MASKED in fixing.judgements(world)[-1].results[0]


async def test_in_what_a_chat_tool_returns(world):
    key = "sk-" + "a1B2" * 10
    (world.home / "rules.md").write_text(f"The key is {key}.")
    await world.start()
    await uses(world, world.owner(), "read_agent_guidance", name="rules.md")
    assert "The key is [redacted]." in world.models.calls[-1].results[-1]


async def test_in_the_diff_on_a_card_about_a_strangers_request(desk):
    desk.repo.open_pr({"config.py": LEAKY}, by="stranger", fork=True, labels=["gugabobo:queued"])
    await desk.world.start()
    assert MASKED in await desk.world.owner().next_message()


@pytest.mark.slow
async def test_in_an_alert(shop):
    (await shop.grafana()).fire("down", f"Refused {TOKEN}", summary=LEAKY)
    shop.project({"type": "grafana-alerts"})
    await shop.run("web")
    assert "Refused [redacted]" in shop.repo.issues[0].title and MASKED in shop.runs[0].text


@pytest.mark.slow
async def test_in_the_edits_of_an_attempt_that_broke_off(world, runner_image):
    issue = fixing.prepare(world, runner_image).open_issue()
    world.models.codes(files={"config.py": LEAKY}, says=Reply("out of credit", status=402))
    await world.cli("run", issue.reference, ok=False)
    (patch,) = world.home.rglob("unfinished.patch")
    assert f"+{MASKED}" in patch.read_text()


async def test_in_the_diff_that_an_owner_asks_for(world, repo):
    pull, owner = repo.open_pr({"config.py": LEAKY}), world.owner()
    await world.start()
    await owner.says(f"/merge {pull.reference}")
    await owner.says("/diff", quote=await owner.message_with("Commit: "))
    await until(lambda: any("[redacted]" in str((m.text, m.files)) for m in owner.messages))


@pytest.mark.parametrize("written", ["", "a-token-that-the-owner-put-in-the-file"])
async def test_the_admin_token_in_the_data_folder_is_masked(world, written):
    path = world.settings.data_dir / "admin-token"
    path.parent.mkdir(exist_ok=True)
    path.write_text(written)
    await world.start(admin_token=None)
    token = await until(path.read_text)
    assert "[redacted]" in await world.owner().asks(f"why does {token} not work")
    assert token not in world.models.calls[-1].text


async def test_in_why_a_job_was_put_off(db, tmp_path):
    async def wait(_job):
        raise Later(60, LEAKY)

    settings = Settings(data_dir=tmp_path)
    await db.write(enqueue, WORK)
    async with Worker(db, settings, {WORK.name: wait}, {WORK.queue: 1}, redact=Redactor(settings)):
        assert await until(lambda: rows(db)[0].error) == MASKED


def test_in_an_imported_message_and_its_speakers_name():
    said = {"conversation_id": "a", "role": "user", "content": LEAKY, "name": TOKEN}
    (line,) = archive.parse(Settings(), [json.dumps(said).encode()])
    assert (line.content, line.name) == (MASKED, "[redacted]")
