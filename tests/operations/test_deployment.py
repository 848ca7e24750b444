import asyncio
import json
import os
import sqlite3
import subprocess
import tomllib
import uuid
from contextlib import closing

import pytest

from gugabobo.db import schema
from gugabobo.errors import Refusal
from gugabobo.ops import release
from gugabobo.ops.deployment.deployer import deploy
from gugabobo.ops.deployment.layout import Layout
from gugabobo.ops.deployment.plan import Journal, Plan
from tests.fakes.github import TOKEN
from tests.needs import need
from tests.operations.server import INSTALL, server_with
from tests.operations.shell import CHECKOUT, run, source_files
from tests.waiting import until
from tests.world import NOWHERE

CHECK = """set -e
[ "$(id -un)" = nobody ]
[ -z "$(env | grep GUGABOBO_)" ]
[ ! -r ../../home/.env ]
.venv/bin/gugabobo --help
"""
RUINOUS_MIGRATION = f"""
from alembic import op

revision, down_revision = "9999", "{schema.revisions()[-1]}"

def upgrade():
    op.execute("CREATE TABLE novelties (id INTEGER)")
    op.execute("DELETE FROM deployment_records")
"""
DROPPING_MIGRATION = RUINOUS_MIGRATION.replace(
    "DELETE FROM deployment_records", "DROP TABLE outbound_drafts"
)
SECOND_DROPPING_MIGRATION = """
from alembic import op

revision, down_revision = "9999b", "9999"

def upgrade():
    op.execute("ALTER TABLE repairs DROP COLUMN improvement_id")
"""
ADDING_MIGRATION = RUINOUS_MIGRATION.replace(
    "DELETE FROM deployment_records", "ALTER TABLE messages ADD COLUMN mood TEXT"
)
MIGRATION_FILE = "gugabobo/db/migrations/versions/9999_more.py"


@pytest.fixture
def own(world):
    quiet = {"github_review_enabled": False, "github_issue_enabled": False}
    owner = world.github.organisation
    for platform in ("telegram", "qq"):
        world.owner(platform)  # A platform delivers only to people whom it knows.
    world.configure(language="en", github_owner=owner, github_repo="bot", **quiet)
    world.configure(backups_kept=1)
    return lambda files=None: world.github.repository("bot", files)


@pytest.fixture
async def image(world, runner_image):
    name = f"gugabobo-deployed-{uuid.uuid4().hex[:8]}"
    world.configure(runner_container_image=f"{name}:local")
    await run("docker", "tag", runner_image, f"{name}:local")

    async def label():
        form = '--format={{index .Config.Labels "edition"}}'
        return (await run("docker", "inspect", form, f"{name}:local")).strip()

    yield label
    tags = (f"{name}:local{role}" for role in ("", "-candidate", "-previous"))
    await run("docker", "rmi", *tags, ok=None)


async def both_owners_hear(world, words):
    return [await world.owner(platform).message_with(words) for platform in ("telegram", "qq")]


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_a_good_revision_goes_out_and_bad_ones_leave_service_and_data_right(
    world, own, image, runner_image
):
    need(os.geteuid() == 0, "root, to change accounts")
    repo = own(source_files() | {"install.sh": INSTALL, "check.sh": CHECK})
    owner = world.owner()

    def edition(name):
        return {"runner-image/Dockerfile": f"FROM {runner_image}\nLABEL edition={name}\n"}

    async with server_with(world, repo) as server:
        (server.home / "soul.md").write_text("I am the owner's own penguin.")
        await owner.asks("before any deployment")

        # A merged pull request, and a later commit that takes it along.
        pr = repo.open_pr(edition("good") | {"soul.md": "The new default."})
        pr.check("test")
        await owner.says(f"同意合并 {repo.full_name}#{pr.number}@{pr.head_sha[:7]}")
        await until(lambda: pr.merged)
        await until(lambda: _records(server))
        good = repo.commit({"NOTES": "more"})
        await server.deploy()
        assert await server.serving() == good and await image() == "good"
        await both_owners_hear(world, f"{good[:7]} is deployed")
        records = await _records(server)
        assert [(r["status"], r["deployed_revision"]) for r in records] == [("deployed", good)] * 2
        assert records[1]["pull_request_id"]
        await owner.asks("after the good one")
        assert "own penguin" in world.models.calls[-1].system
        process = (server.root / "pid").read_text()

        # One that fails in staging is tried once, and the service never notices.
        repo.commit({"check.sh": "echo 2 tests failed; exit 1"})
        await server.deploy(ok=False)
        assert all("2 tests failed" in told for told in await both_owners_hear(world, "could not"))
        assert await server.deploy() == ""
        assert (server.root / "pid").read_text() == process

        # One that migrates, and answers its health check wrongly.
        health = repo.read("gugabobo/ops/health.py").replace('"database": True', '"database": 0')
        bad = repo.commit(
            edition("bad")
            | {"check.sh": CHECK, "gugabobo/ops/health.py": health}
            | {MIGRATION_FILE: RUINOUS_MIGRATION}
        )
        server.plan(health_seconds=600)
        deployer = subprocess.Popen(server.deployer)
        try:

            async def held():
                return (await server.health()).get("phase") == "held"

            await until(held, "the new revision to be held", 240)
            await owner.says("sent while it was held")
            assert (await world.http.post("/onebot/v11/events")).status_code == 503
            assert "novelties" in _tables(server) and await image() == "bad"
        finally:
            deployer.kill()
            await asyncio.to_thread(deployer.wait)
        assert not any("while it was held" in call.text for call in world.models.calls)

        # The run after a crash puts it back, and the one after that judges the revision.
        server.plan(health_seconds=12)
        assert "interrupted" in await server.deploy(ok=False)
        assert await server.serving() == good
        await owner.message_with("sent while it was held")
        await owner.says("between the two")
        await owner.message_with("between the two")
        assert "health check did not pass" in await server.deploy(ok=False)
        assert await server.serving() == good and await image() == "good"
        await both_owners_hear(world, "health check did not pass")
        assert "novelties" not in _tables(server) and await server.deploy() == ""
        assert [r["status"] for r in await _records(server)] == ["failed"] * 2 + ["deployed"] * 2
        said = await server.cli("messages", "list", "--json")
        for words in ("before any", "after the good", "while it was held", "between the two"):
            assert words in said
        assert not (server.root / "releases" / bad).exists()

        # Rewritten history is refused.
        repo.set_branch("main", repo.git.commit(None, {"README": "new"}, "Start again", "someone"))
        assert "history was rewritten" in await server.deploy(ok=False)
        assert await server.serving() == good


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_a_revision_that_migrates_and_fails_at_work_loses_no_message(world, own):
    need(os.geteuid() == 0, "root, to change accounts")
    repo = own(source_files() | {"install.sh": INSTALL, "check.sh": "true"})
    owner, first = world.owner(), repo.head_sha
    sound = repo.read(health := "gugabobo/ops/health.py")
    deaf = {health: sound.replace('"receiving": not any', '"receiving": any')}

    async def fails_at_work(revision, words):
        async def working():
            report = await server.health()
            return (report.get("revision"), report.get("phase")) == (revision, "running")

        server.plan(health_seconds=600)
        deployer = subprocess.Popen(server.deployer)
        try:
            await until(working, "the new revision to work", 240)
            await owner.says(words)
            await owner.message_with(words)
        finally:
            deployer.kill()
            await asyncio.to_thread(deployer.wait)
        server.plan(health_seconds=0.1)
        return await server.deploy(ok=False)

    async with server_with(world, repo) as server:
        adding = repo.commit(deaf | {MIGRATION_FILE: ADDING_MIGRATION})
        assert "stays in service" in await fails_at_work(adding, "said to the first")
        assert await server.serving() == first and "novelties" not in _tables(server)
        await both_owners_hear(world, "health check did not pass")

        # Without one of its tables the previous revision cannot work, so a fix must go forward.
        dropping = repo.commit({MIGRATION_FILE: DROPPING_MIGRATION})
        assert "no longer fit" in await fails_at_work(dropping, "said to the second")
        assert await server.serving() == dropping
        await both_owners_hear(world, "cannot go back")

        # If such a revision cannot send either, the one before it tells the owners.
        sending = repo.read(delivery := "gugabobo/messaging/delivery.py")
        mute = repo.commit(
            {MIGRATION_FILE.replace("9999", "9999b"): SECOND_DROPPING_MIGRATION}
            | {delivery: sending.replace("if not channel.replies:", "if True:")}
        )
        server.plan(health_seconds=30)
        assert "no longer fit" in await server.deploy(ok=False)
        await both_owners_hear(world, f"{mute[:7]} is in service and unhealthy")

        fixed = repo.commit({health: sound, delivery: sending})
        server.plan(health_seconds=240)
        await server.deploy()
        assert await server.serving() == fixed
        said = await server.cli("messages", "list", "--json")
        assert "said to the first" in said and "said to the second" in said


def test_a_rollback_that_cannot_finish_still_starts_the_service(tmp_path):
    need(os.geteuid() == 0, "root, to change accounts")
    plan = f'home = "{tmp_path}"\nstaging_user = "nobody"\nstop = "rm up"\nstart = "touch up"\n'
    (tmp_path / "deploy.toml").write_text(plan)
    (tmp_path / "up").touch()
    offer = {"revision": "b" * 40, "fast_forward": True, "health_url": NOWHERE, "language": "en"}
    offer |= {"engine": "docker", "image": "gugabobo-absent:none"}
    layout = Layout(tmp_path)
    layout.write(Journal(offer=offer, previous="a" * 40, phase="held", new_image=True))

    with pytest.raises(Refusal, match="docker tag"):
        deploy(tmp_path, retry=False, say=print)

    assert (tmp_path / "up").exists() and layout.journal().phase == "held"


async def _records(server):
    return json.loads(await server.cli("deployment", "list", "--json"))


def _tables(server):
    with closing(sqlite3.connect(server.home / "data/gugabobo.db")) as db:
        return [name for (name,) in db.execute("SELECT name FROM sqlite_master")]


async def test_a_deployment_made_by_hand_is_recorded_and_told_once(world, own):
    own()
    await world.start()
    report = ("deployment", "report")

    await world.cli(*report, "pending", "ab" * 20)
    assert "To deploy" in (await world.cli("deployment", "list")).stdout
    for _ in range(2):
        await world.cli(*report, "deployed", "ABABABA", "--detail", "health check passed")
    assert "SHA" in (await world.cli(*report, "deployed", "main", ok=False)).stderr

    assert all("check passed" in told for told in await both_owners_hear(world, "is deployed"))
    await world.settle()
    assert not world.owner().unread
    (record,) = (await world.cli("deployment", "list", "--json")).json
    assert (record["status"], record["deployed_revision"]) == ("deployed", "ab" * 20)
    if revision := release.revision():
        current = await world.cli("deployment", "record-current", "--json")
        assert current.json["deployed_revision"] == revision

    await world.cli(*report, "failed", "cd" * 20, "--detail", "2 tests failed")
    assert (await world.cli(*report, "deployed", "cd" * 20, "--json")).json["detail"] == ""


async def test_a_fetch_that_fails_gives_its_cause_without_the_token(world, own):
    own()
    said, plain = f"bad token {TOKEN}".encode(), {"Content-Type": "text/plain"}
    world.github.fail("info/refs", status=403, body=said, headers=plain, times=9)
    cause = (await world.cli("deployment", "offer", ok=False)).stderr
    assert "Cannot fetch the branch" in cause and "bad token [redacted]" in cause


def test_the_shipped_plan_shows_the_true_defaults():
    shown = tomllib.loads(
        "\n".join(
            line.removeprefix("#")
            for line in (CHECKOUT / "deploy/deploy.toml").read_text().splitlines()
            if not line.startswith("# ")
        )
    )
    assert shown.keys() == Plan.model_fields.keys() and Plan(**shown) == Plan()
