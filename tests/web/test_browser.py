"""The dashboard in Chromium."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from gugabobo.chat.memory.tables import Memory
from gugabobo.tasks import records
from gugabobo.tasks.projects.tables import ProjectTick
from gugabobo.tasks.tables import TaskKind, TaskStatus
from gugabobo.web.dashboard.rendering import SECTIONS
from tests.needs import need
from tests.scenarios import fixing
from tests.waiting import PATIENCE_SECONDS, until
from tests.web.conftest import link_of, ok
from tests.world import ADMIN_TOKEN
from tests.world.people import hold

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)><b id=injected>hi</b>"


@pytest.fixture
async def page(world):
    """Fails the test on a console error, or on a request to anything but the bot."""
    chromium = need(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page, errors, urls = await browser.new_page(base_url=world.url), [], []
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: urls.append(request.url))
        yield page
        await browser.close()
    assert not errors
    assert all(url.startswith(world.url) for url in urls)


async def sign_in(page):
    await page.goto("/")
    await page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    await page.get_by_role("button", name="Sign in").click()
    await page.wait_for_url("**/dashboard")


async def press(within, name):
    await within.get_by_role("button", name=name, exact=True).click()


async def confirm(page, phrase):
    await page.locator("dialog input").fill(phrase)
    await press(page, "Confirm")


async def stays_text(page, where):
    await expect(page.locator(where).filter(has_text=MARKUP).first).to_be_visible()
    assert not await page.locator("#injected").count()


async def test_an_owner_approves_the_commit_on_the_page_from_a_phone(world, repo, page):
    pr, owner = repo.open_pr({"a.html": f"{MARKUP}\n"}, title=MARKUP), world.owner()
    pr.check("test")
    await world.start()
    await page.set_viewport_size({"width": 375, "height": 700})
    await page.goto(await link_of(owner))
    await press(page, "Sign in")
    await expect(page.locator("h1")).to_have_text("Nothing needs you right now.")

    await ok(world.http.post("/prs", json={"reference": "acme/web#1"}))
    await expect(page.locator("h1")).to_have_text("One thing needs you.")
    await page.get_by_role("link", name=MARKUP).click()
    await stays_text(page, "h1")
    await stays_text(page, ".diff .add")
    await expect(page.locator("#decision dl")).to_contain_text("test")

    seen = pr.head_sha
    pr.push({"a.html": "something else\n"})
    pr.check("test")
    await expect(page.locator("#moved")).to_be_visible()
    await expect(page.locator("#decision [name=sha]")).to_have_value(seen)
    await page.get_by_role("link", name="Show the new one").click()
    await expect(page.locator(".diff .add")).to_have_text("+something else")

    await press(page, "Approve merge")
    await confirm(page, "yes")
    await expect(page.locator("dialog")).to_be_visible()
    await confirm(page, "ｍｅｒｇｅ ")
    await expect(page.locator("#facts .chip")).to_have_text("Merged")
    assert repo.merges == [(1, pr.head_sha, "main")]
    (card,) = await ok(world.http.get("/merge-authorizations?status=used"))
    assert (card["actor_platform"], card["actor_user_id"]) == ("telegram", "1001")


async def test_an_owner_runs_the_bot_from_the_dashboard(world, repo, page):
    def two_runs(tx):
        for name in ("acme/web", "acme/docs"):
            task = records.create(tx, TaskKind.CODE, name, 1, MARKUP, source="issue")
            records.finish(tx, task.id, TaskStatus.DONE)

    await world.db.write(two_runs)
    await world.start()
    await sign_in(page)

    release, owner = hold(world, "slowly"), world.owner()
    await owner.says(f"think slowly {MARKUP}")
    await until(lambda: world.models.calls)
    await page.get_by_role("link", name="Jobs", exact=True).click()
    await page.get_by_role("link", name="All", exact=True).click()
    run = page.locator(".row", has_text="Answer a message")
    await press(run, "Cancel")
    await confirm(page, "CANCEL")
    await expect(run.locator(".chip")).to_have_text("Cancelled")
    release.set()
    await press(run, "Retry")
    await confirm(page, "RETRY")
    await expect(run.locator(".chip")).to_have_text("Done")
    assert "at last" in await owner.next_message()
    await page.goto("/dashboard/conversations")
    await page.get_by_role("link", name="owner", exact=True).click()
    await stays_text(page, ".bubble.person")

    await page.goto("/dashboard/chat")
    await page.get_by_role("textbox").fill("answer slowly")
    await page.keyboard.press("Enter")
    await expect(page.locator("#thread .bot")).to_contain_text("at last")

    await ok(world.http.post("/memories", json={"content": f"</textarea>{MARKUP}"}))
    await page.goto("/dashboard/memories")
    await stays_text(page, ".editable summary")
    await page.locator(".editable summary").click()
    await page.locator(".editable textarea").fill("主人喜欢喝乌龙茶")
    await press(page, "Save")
    await expect(page.locator(".editable summary")).to_contain_text("乌龙茶")
    assert [memory.content for memory in world.rows(Memory)] == ["主人喜欢喝乌龙茶"]

    await page.goto("/dashboard/settings")
    await page.get_by_label("Find a setting").fill("daily_budget_usd")
    await page.locator("#GUGABOBO_DAILY_BUDGET_USD").fill("12.5")
    await press(page, "Save")
    await expect(page.locator("#toast")).to_have_text("Done.")
    assert (await ok(world.http.get("/status")))["daily_budget_usd"] == 12.5

    await page.goto("/dashboard/insights")
    await expect(page.locator("[data-figure=runs] strong")).to_have_text("2")
    await page.locator("select[name=project]").select_option("acme/docs")
    await expect(page.locator("[data-figure=runs] strong")).to_have_text("1")
    chart = "Chart.getChart(document.querySelector('[data-chart=runs]'))"
    assert sum(await page.evaluate(f"{chart}.data.datasets.flatMap((set) => set.data)")) == 1

    await press(page, "中文")
    await expect(page.locator("h1")).to_have_text("洞察")
    await page.set_viewport_size({"width": 360, "height": 700})
    for tab in (tab for tabs in SECTIONS.values() for tab in tabs):
        assert (await page.goto(f"/dashboard/{tab}".rstrip("/"))).ok
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, tab
    await press(page, "退出登录")
    await page.wait_for_url("**/sign-in")


async def test_a_page_stays_current_when_it_gains_a_part(world, page):
    world.configure(language="en")
    await world.start()
    await sign_in(page)
    await page.goto("/dashboard/projects")
    await world.db.write(lambda tx: tx.add(ProjectTick(project="web", outcome="idle", notes=[])))
    await expect(page.locator("#list .row")).to_contain_text("web")


async def test_feedback_is_planned_run_inspected_and_shipped(world, runner_image, page):
    repo = fixing.prepare(world, runner_image)
    await world.start(language="en", github_owner="acme", github_repo="stats")
    await sign_in(page)
    await page.goto("/dashboard/feedback")
    await page.get_by_label("What should be better?").fill("The mean is too low")
    await press(page, "Add")
    await press(page, "Plan a change")
    for button, phrase in (("Approve", "APPROVE"), ("Make the diff", "RUN")):
        await press(page, button)
        await confirm(page, phrase)
    await expect(page.locator(".diff .add").first).to_contain_text(
        "/ len(numbers)", timeout=240_000
    )
    assert not repo.pushes

    await press(page, "Check and open a PR")
    await confirm(page, "SHIP")
    await expect(page.locator(".facts .chip")).to_have_text("PR opened", timeout=240_000)
    assert repo.pulls[0].read("stats.py") == fixing.MENDED
    await page.goto("/dashboard/executions")
    await page.get_by_role("link", name="Change code").first.click()
    await expect(page.locator(".log")).to_contain_text(fixing.REPORT["summary"])

    await page.goto("/dashboard/diagnostics")
    await press(page, "Run the checks")
    await expect(page.locator("#findings")).to_contain_text("Passed")
