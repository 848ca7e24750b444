"""Every credential is marked. People paste them, and services and models say them back.

Each story that uses `world` ends with the same search. This one goes looking for trouble.
"""

import html
import json
import re
from hashlib import sha256

import pytest
from sqlalchemy import make_url

from gugabobo.jobs.tables import JobRow
from gugabobo.tasks.review import prompts
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.scenarios.reviewing import finding
from tests.waiting import until
from tests.world import leaks
from tests.world.tools import uses

pytestmark = pytest.mark.slow
UNUSED = ("GUGABOBO_TELEGRAM_PROXY", "GUGABOBO_DATABASE_URL")
LISTINGS = (
    *("status", "config show", "execution list --all", "tasks list", "runs list", "review list"),
    *("issue list", "improve list", "pr list", "feedback list", "messages list", "memory list"),
)


@pytest.fixture
def planted(world, database_url):
    if database_url.startswith("postgresql"):
        url = make_url(database_url).set(password="marked-database-password")
        world.configure(database_url=url.render_as_string(hide_password=False))
    for name in leaks.NAMES:
        if name not in UNUSED:
            value = f"marked-{sha256(name.encode()).hexdigest()[:30]}"
            world.env.setdefault(name, f"{world.models.url}/{value}" if "URL" in name else value)
    world.configure(language="en", owner_qq_ids=None, trouble_seconds=0.4)
    return leaks.secrets_in(world.env)


def everything(world):
    return " ".join(world.env[name] for name in leaks.NAMES if name in world.env)


async def pages(world):
    """Each page of the dashboard that links lead to, and each list of the API."""
    routes = (await world.http.get("/openapi.json")).json()["paths"]
    waiting = [path for path, verbs in routes.items() if "get" in verbs and "{" not in path]
    waiting, seen = [*waiting, "/dashboard"], {}
    while waiting:
        if (kind := (path := waiting.pop()).partition("?")[0]) not in seen:
            seen[kind] = (await world.http.get(path, follow_redirects=True)).text
            waiting += map(html.unescape, re.findall(r'href="(/dashboard/[^"#]*)', seen[kind]))
    assert sum("<html" in page for page in seen.values()) > 10
    return seen


async def assert_no_leak(world, planted):
    await world.settle()
    shown = await pages(world)
    for command in LISTINGS:
        await world.cli(*command.split())
    await world.cli("messages", "export")
    await (await world.spawn("doctor")).ended()
    await world.bot.stop()
    url = world.settings.database_url.get_secret_value()
    leaked = leaks.found(world, planted, shown | (leaks.rows_of(url) if url else {}))
    assert not leaked, "\n".join(leaked)


async def test_chat_and_its_failures(world, planted):
    secrets, owner, on_qq = everything(world), world.owner(), world.qq.person(20002, "guest")
    await world.start(chat_rate_per_minute=0)
    for words in ("", "记住", "/feedback ", "/merge ", "/timezone ", "/access "):
        await owner.asks(words + secrets)
    quoted = await on_qq.says(secrets)
    await on_qq.asks("and this?", quote=quoted, document=("keys.txt", secrets.encode()))
    await world.telegram.person(5, world.env["GUGABOBO_ADMIN_TOKEN"]).asks("my name is a key")
    await owner.asks("look", document=(world.env["GUGABOBO_ADMIN_TOKEN"], b"its name is a key"))
    await uses(world, owner, "set_reminder", text=world.env["GUGABOBO_ADMIN_TOKEN"], in_minutes=5)
    await owner.message_with("Reminder set")
    await uses(world, owner, "send_qq_message", recipient=20002, content=secrets)
    await owner.message_with("Draft #1")

    def previewed():
        return "[redacted]" in str(world.telegram.drafts.get(owner))

    world.models.on("blurt", Reply(secrets, thinking=secrets, held_until=previewed))
    await owner.says("blurt")
    await owner.message_with("[redacted]")
    assert previewed()
    await world.settle()
    for status in (400, 401, 500):
        world.models.on(f"fail {status}", Reply(secrets, status=status))
        await owner.says(f"fail {status}")
        await until(lambda status=status: f"fail {status}" in world.models.calls[-1].prompt)
    await world.settle()

    refusal = {"ok": False, "error_code": 400, "description": secrets}
    faults = [
        world.telegram.fail("/sendMessage", status=400, json=refusal),
        world.telegram.fail("/sendMessage", status=502, body=secrets.encode()),
        world.qq.fail("/send_", status=200, json={"status": "failed", "message": secrets}),
    ]
    for person in (owner, on_qq, world.telegram.person(5)):
        await person.says("/whoami")
    await until(lambda: not any(fault.times for fault in faults))
    await assert_no_leak(world, planted)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_reviews_fixes_and_their_failures(world, planted, runner_image):
    secrets, owner = everything(world), world.owner()
    key = world.env["GUGABOBO_GITHUB_TOKEN"]
    repo = fixing.prepare(world, runner_image)
    found = finding(1, f"A key: {key}", path="app.py", scenario=secrets, severity="critical")
    world.models.on(prompts.READ, {"summary": secrets, "findings": [found]})
    world.models.on(prompts.REFUTE, {"rulings": [{"id": 1, "reason": secrets, "stands": True}]})
    world.models.on(fixing.JUDGE, {"worthwhile": True, "confidence": 1, "rationale": secrets})
    actions = [{"type": "comment", "body": secrets}, {"type": key}]
    said = {"success": True, "title": key, "summary": secrets, "actions": actions}
    world.models.codes(files=fixing.FIX, says=json.dumps(said))
    pull = repo.open_pr({"app.py": f"KEYS = {secrets!r}\n"}, title=f"Use {key}", body=secrets)
    repo.open_issue(f"{fixing.TITLE} {key}", secrets).comment(secrets)
    world.github.fail("POST .*/reviews", status=500, json={"message": secrets}, times=2)
    world.github.fail(r"git-receive-pack", status=500, body=secrets.encode())
    world.models.fail("/anthropic", status=500, body=secrets.encode())

    await world.start()
    await until(lambda: len(repo.pulls) == 2 and pull.reviews, seconds=180)
    await owner.message_with("🔀")
    await owner.says(f"/diff acme/stats#{pull.number}")
    pull.check("test")
    pull.check(f"lint {key}", "failure", log=secrets)
    await owner.says(f"/merge acme/stats#{pull.number}@{pull.head_sha}")
    await owner.message_with("did not pass")
    world.github.fail("PUT .*/merge", status=405, json={"message": secrets})
    pull.check(f"lint {key}")
    await until(lambda: pull.merged)
    assert "[redacted]" in pull.reviews[0].body and "[redacted]" in repo.pulls[1].body
    assert key not in str(repo.pulls[1].commits) and world.rows(JobRow, JobRow.attempts > 1)
    await assert_no_leak(world, planted)
