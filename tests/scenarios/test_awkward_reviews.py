"""Reviews of files as people really save them, by models as they really answer."""

from datetime import timedelta

import pytest

from benchmarks.review.checkouts import git
from gugabobo.jobs.leases import ATTEMPTS_IN_AN_OUTAGE
from gugabobo.tasks.review.tables import CodeReviewRun
from tests.fakes.github.git import Executable
from tests.fakes.models import Reply
from tests.scenarios.reviewing import Script, finding, source
from tests.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def model(world):
    return Script(world)


async def test_odd_files_and_loosely_placed_findings_make_a_sound_review(world, model):
    world.configure(language="zh")
    base = {"run.sh": "true\n", "ci.sh": "make\n", "gone.py": "def f(): ...\n", "旧.py": source()}
    repo = world.github.repository("web", base | {"a.c": "int a = 1; // 金额\n".encode("gbk")})
    files = {"run.sh": Executable("true\n"), "ci.sh": "make\r\n", "gone.py": None, "旧.py": None}
    files |= {"a.c": "int a = 2; // 金额\n".encode("gbk"), "新 目录/b.py": source(n5="坏()")}
    pr = repo.open_pr(files)
    model.findings = [
        finding(1, "错了", path="./a.c", suggestion="int a = 1; // \ufffd"),
        finding(1, "还有人用", path="gone.py", severity="Major"),
        finding(5, "未定义", path="b/新 目录/b.py"),
    ]

    await model.scan()

    (reading,) = model.readings
    assert "## ci.sh (modified; the added lines end in CRLF" in reading.prompt
    assert "other than UTF-8" in reading.prompt
    (review,) = pr.reviews
    anchors = [(comment.path, comment.side) for comment in review.comments]
    assert anchors == [("a.c", "RIGHT"), ("gone.py", "LEFT"), ("新 目录/b.py", "RIGHT")]
    assert "suggestion" not in review.comments[0].body
    assert review.body.startswith("### 发现问题") and "没有改动任何行（1）：`run.sh`" in review.body

    archived = repo.open_pr()
    repo.archived = True
    assert "已归档" in (await world.cli("review", "pr", archived.reference, ok=False)).stderr
    assert len(model.readings) == 1


async def test_a_finding_that_is_called_fixed_and_made_again_stays_open(world, model):
    pr = world.github.repository("web", {"app.py": source()}).open_pr({"app.py": source(n5="a()")})
    model.findings = [finding(5, "Leaks", path="./app.py")]
    await model.scan()
    pr.push({"app.py": source(n5="a()", n6="b()")})
    model.fixed = ["Leaks"]
    await model.scan()
    assert "Still open:\n- `app.py:5`" in pr.reviews[1].body
    assert not pr.review_comments[0].resolved


async def test_a_file_with_no_diff_is_owned_up_to_when_it_changes_and_not_at_a_rebase(world, model):
    repo = world.github.repository("web", {"old.js": source()})
    pr = repo.open_pr({"old.js": None, "new.js": source() + "hidden() // \0\n"})
    await model.scan()
    assert pr.reviews[0].body.startswith("### Partly reviewed")

    repo.commit({"other.py": "x\n"})
    pr.rebase()
    (run,) = (await model.scan())["runs"]
    assert (run["status"], len(pr.reviews)) == ("partial", 1)

    pr.push({"new.js": source() + "worse() // \0\n"})
    await model.scan()
    assert pr.reviews[1].body.startswith("### Partly reviewed")


async def test_a_server_waits_out_a_rate_limit_before_it_settles_for_a_part(world, model):
    world.configure(github_review_max_patch_chars=3000)
    pr = world.github.repository("web").open_pr({f"{n}.py": f"# {n}\n{source()}" for n in "ab"})
    limited = [Reply(status=429)] * 3
    world.models.on(lambda call: limited and "## b.py" in call.prompt, lambda _: limited.pop())
    await world.start()
    await until(lambda: pr.reviews, "the review")
    assert "Files read: 2 of 2." in pr.reviews[0].body


async def test_a_review_that_a_long_outage_wore_out_is_taken_up_by_a_later_scan(world, model):
    pr = world.github.repository("web").open_pr()
    world.github.fail("POST .*/reviews", status=502, times=3)
    (run,) = (await model.scan())["runs"]
    assert run["status"] == "failed"

    def age(tx):
        row = tx.require(CodeReviewRun, run["id"])
        row.attempt_count, row.finished_at = ATTEMPTS_IN_AN_OUTAGE, tx.now - timedelta(hours=2)

    await world.db.write(age)
    await world.start(github_review_interval_seconds=1)
    await until(lambda: pr.reviews, "the review")
    assert len(model.readings) == 1


async def test_a_command_says_why_it_waits_for_github(world, model):
    world.github.repository("web")
    world.github.limit_secondarily("GET .*/pulls", retry_after=1)
    assert "rate limit: requests wait for 1 s" in (await world.cli("review", "scan")).stderr


async def test_uncommitted_work_on_develop_from_a_subfolder_with_only_the_chat_key(world, model):
    world.configure(claude_auth_token=None, openai_api_key=None, deepseek_api_key=None)
    world.configure(data_dir=None)
    (folder := world.root / "checkout" / "src").mkdir(parents=True)
    git(root := folder.parent, "init", "--quiet", "--initial-branch=develop")
    (root / "app.py").write_text(source())
    world.home = folder
    await world.cli("review", "local", ok=False)
    git(root, "add", ".")
    git(root, "commit", "--quiet", "--message", "Start")
    assert git(root, "ls-files") == "app.py\n"

    (root / "app.py").write_text(source(n13="changed"))
    (root / "forgotten.py").write_text("x\n")
    printed = (await world.cli("review", "local")).stdout

    assert "Files read: 1 of 2." in printed and "Reviewed by moonshot/" in printed
    assert "`git add` them (1): `forgotten.py`" in printed
    assert "forgotten" not in model.readings[0].text
