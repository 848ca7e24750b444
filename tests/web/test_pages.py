"""Every page can be drawn, in both languages, with outside text in it."""

import html
import json
import re
from pathlib import Path

from gugabobo import web
from gugabobo.approvals import Approval
from gugabobo.config.descriptions import descriptions
from gugabobo.locales import entries
from gugabobo.tasks import records
from gugabobo.tasks.fix import gates
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.tables import TaskStatus
from gugabobo.web.dashboard import diffs, events
from gugabobo.web.dashboard.rendering import SECTIONS
from tests.waiting import until
from tests.web.conftest import ended, ok
from tests.world.tools import script

MARKUP = '"><b id=injected>'
PATCH = (
    "diff --git a/a b.sql b/a b.sql\nindex 1..2 100644\n--- a/a b.sql\n+++ b/a b.sql\n"
    f"@@ -7,2 +9,2 @@\n same\r\n--- a comment\n+{MARKUP}\u202e\n"
    "diff --git a/logo.png b/logo.png\nBinary files differ\n"
)


async def crawl(api, language, but=()):
    """Every page that links lead to from Home."""
    pages, queue = {}, ["/dashboard"]
    while queue:
        if (path := queue.pop()) not in pages and not any(part in path for part in but):
            response = await api.get(path, headers={"Cookie": f"gugabobo_language={language}"})
            assert response.status_code == 200, path
            pages[path] = response.text
            links = re.findall('(?:<a [^>]*href|data-load)="(/dashboard[^"]*)"', response.text)
            queue += map(html.unescape, links)
    return pages


async def test_every_page_shows_outside_text_as_text(world, desk):
    api, stranger = world.http, world.qq.person("555", MARKUP)
    desk.project({"type": "gh-label", "labels": ["fix"]})
    desk.repo.open_pr({f"a{MARKUP}.txt": MARKUP}, title=MARKUP).check(MARKUP)
    desk.repo.permissions["helper"] = "read"
    desk.repo.open_issue(MARKUP, MARKUP, by="stranger").label("gugabobo:queued", by="helper")
    await world.start(github_owner="acme", github_repo="web")
    await until(lambda: world.rows(Approval, Approval.kind == "handover"))
    await stranger.asks(MARKUP)
    await ok(api.post("/prs", json={"reference": "acme/web#1"}))
    await ok(api.post("/memories", json={"content": MARKUP}))
    await ok(api.put("/summaries/qq:user:555", json={"summary": MARKUP}))
    await ok(api.post("/feedbacks", json={"content": MARKUP}))
    for _ in range(4):
        await ok(api.post("/improvements", json={"feedback_id": 1}))
    await ended(world, api.post("/projects/web/run", json={"confirm_text": "RUN"}))

    def ask(tx):
        gates.ask_to_start(tx, world.settings, tx.get(Improvement, 1))
        (built := tx.get(Improvement, 2)).patch = PATCH
        built.verdict = {"proof": "proven", "checks": [{"command": MARKUP, "outcome": "passed"}]}
        gates.ask_to_push(tx, world.settings, built, MARKUP, PATCH)
        (ready := tx.get(Improvement, 4)).runner_status = "changes_ready"
        ready.approval_status = "approved"
        records.finish(tx, ready.task_id, TaskStatus.DONE)

    await world.db.write(ask)
    message = {"recipient": world.qq.person(20002).id, "content": MARKUP}
    await world.owner("qq").says(script(world, ("send_qq_message", message)))
    await until(lambda: world.rows(Approval, Approval.kind == "draft"))
    for language, greeting in (("zh", "有 7 件事"), ("en", "7 things")):
        pages = await crawl(api, language)
        assert greeting in pages["/dashboard"]
        assert {f"/dashboard/{tab}" for tabs in SECTIONS.values() for tab in tabs if tab} < {*pages}
        assert not [path for path, text in pages.items() if "<b id=injected" in text]
    assert "+&#34;&gt;&lt;b id=injected&gt;" in pages["/dashboard/approvals/4"]
    assert "Nobody with write access" in pages["/dashboard/approvals/1"]
    card = await ok(api.post("/approvals/4/reject", json={"confirm_text": "REJECT"}))
    assert card["status"] == "rejected"
    await ok(api.post("/approvals/2/approve", json={"confirm_text": "APPROVE"}), 400)
    assert "&lt;b id=injected" in pages["/dashboard/drafts"]
    await ok(api.post("/improvements/4/reject", json={"confirm_text": "REJECT"}))
    assert "improvements/4" not in (await api.get("/dashboard")).text


def test_a_diff_hides_no_line_and_no_character():
    sql, logo = diffs.files(PATCH)
    assert (sql.name, logo.name) == ("a b.sql", "logo.png")
    assert sql.lines[1:] == [
        ("same", 9, " same"),
        ("del", 8, "--- a comment"),
        ("add", 10, f"+{MARKUP}‹U+202E›"),
    ]
    assert diffs.files("diff --git x\n@@ -0,0 +1 @@\n+\U000e0041")[0].lines[1][2] == "+‹U+E0041›"
    assert logo.lines == [("note", None, "Binary files differ")]


def test_the_wording_that_pages_name_exists():
    source = "".join(p.read_text("utf-8") for p in Path(web.__file__).parent.glob("templates/*"))
    named = re.findall(r"\b(?:t|ui\.action|ui\.fact|ui\.search)\('(\w+)'[,)]", source)
    assert len(named) > 100 and set(named) <= set(entries("en", "web"))
    assert descriptions("zh").keys() == descriptions("en").keys()


def test_an_agents_log_shows_what_it_said_and_did():
    read = {"type": "tool_use", "id": "toolu_1", "name": "Read", "input": {"file_path": "a.py"}}
    stream = [
        {"type": "system", "plugins": [{"name": "noise"}]},
        {"type": "assistant", "uuid": "66c1", "message": {"content": [read]}},
        {"type": "item.completed", "item": {"command": "ls", "aggregated_output": "a.py\n"}},
        {"success": True},
    ]
    log = "\n".join([*map(json.dumps, stream), "Killed"])
    assert events.readable(log) == 'Read · a.py\nls · a.py\n{"success": true}\nKilled'


async def test_home_tells_of_an_approved_merge_that_failed_ci(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    pr.check("test", "pending")
    await world.start()

    async def home():
        english = {"Cookie": "gugabobo_language=en"}
        return (await world.http.get("/dashboard", headers=english)).text

    await owner.asks(f"/merge acme/web#1@{pr.head_sha}")
    assert "Nothing needs you" in await home()
    pr.check("test", "failure")
    await owner.message_with("did not pass")
    page = await home()
    assert "One thing needs you" in page and "so it cannot merge" in page and "stuck on CI" in page
