import os
import re

import pytest

from tests.ports import free_port
from tests.postgres import Postgres
from tests.runner_image import runner_image  # noqa: F401
from tests.world.workshop import desk, shop  # noqa: F401

# No test, and no process that one starts, may see a credential or a setting of the machine.
for _name in list(os.environ):
    if re.search("^GUGABOBO_|^(ANTHROPIC|OPENAI|CLAUDE|GH|GITHUB|AWS)_|KEY|TOKEN|SECRET", _name):
        del os.environ[_name]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and (world := getattr(item, "funcargs", {}).get("world")):
        report.sections.append(("gugabobo's output", world.logs()))
    return report


@pytest.fixture
async def world(tmp_path):
    from tests.world import World

    async with World(tmp_path) as world:
        yield world


@pytest.fixture
def repo(world):
    """One in which the bot reviews and fixes nothing, and only follows what it is asked to."""
    world.configure(
        language="en",
        github_review_enabled=False,
        github_issue_enabled=False,
        merge_poll_seconds=0.2,
    )
    return world.github.repository("web", files={"README": "hello\n"})


@pytest.fixture(params=["telegram", "qq"])
def platform(request, world):
    return world.platform(request.param)


@pytest.fixture(scope="session")
def postgres():
    with Postgres(free_port()) as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'test.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def db(database_url):
    """An empty database with the schema, once of each kind."""
    from gugabobo.db import Database
    from gugabobo.db.schema import migrate

    migrate(db := Database(database_url))
    yield db
    db.close()
