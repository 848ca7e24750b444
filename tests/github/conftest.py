import pytest

from gugabobo.config.environment import parse
from gugabobo.github import GitHub
from tests.fakes.github import FakeGitHub


@pytest.fixture
async def github(request, tmp_path):
    async with FakeGitHub(tmp_path / "github", **getattr(request, "param", {})) as fake:
        yield fake
    assert not fake.violations


@pytest.fixture
async def connect(github, tmp_path):
    """Makes a client, as a new process would."""
    clients = []

    def connect(**settings):
        given = {f"GUGABOBO_{name}": str(value) for name, value in settings.items()}
        env = github.env() | {"GUGABOBO_DATA_DIR": str(tmp_path / "data")} | given
        clients.append(GitHub(parse(env)))
        return clients[-1]

    yield connect
    for client in clients:
        await client.aclose()


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture
def repo(github):
    """`acme/web` as people use it."""
    return github.repository("web", {"app.py": "".join(f"line {n}\n" for n in range(1, 121))})


@pytest.fixture
def api(client, repo):
    """`acme/web` as the bot uses it."""
    return client.repo("acme/web")
