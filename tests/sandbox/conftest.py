import subprocess
from contextlib import aclosing
from dataclasses import dataclass, field

import psutil
import pytest

from gugabobo import llm
from gugabobo.config.environment import parse
from gugabobo.sandbox import AgentRequest, Remote, Sandbox
from tests.fakes.models import FakeModels
from tests.runner_image import IMAGE


class Repository:
    """A bare remote, and a person's clone of it."""

    def __init__(self, root):
        self.bare, self.clone = root / "remote.git", root / "clone"
        self.clone.mkdir(parents=True)
        self.git("init", "-q", "--bare", "-b", "main", self.bare)
        self.git("init", "-q", "-b", "main")
        self.remote = Remote(self.bare.as_uri())

    def git(self, *arguments):
        env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-c", "user.name=Person", "-c", "user.email=person@example.com"]
        done = subprocess.run([*command, *arguments], cwd=self.clone, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def on_remote(self, *arguments):
        return self.git("--git-dir", self.bare, *arguments)

    def tip(self, branch):
        return self.on_remote("rev-parse", branch).decode().strip()

    def _write(self, files):
        for name, content in files.items():
            (path := self.clone / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, tuple):
                path.symlink_to(*content)
            elif content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "-A")

    def push(self, files, branch="main"):
        """None deletes a file, and `("target",)` makes a link."""
        self._write(files)
        self.git("commit", "-qm", "A person's commit")
        self.git("push", "-qf", self.bare, f"HEAD:refs/heads/{branch}")
        return self.tip(branch)

    def patch(self, files):
        self._write(files)
        patch = self.git("diff", "--cached", "--binary").decode()
        self.git("reset", "-q", "--hard")
        return patch


@dataclass
class Meter:
    calls: list = field(default_factory=list)
    refusal: Exception | None = None

    async def admit(self):
        if self.refusal and self.calls:
            raise self.refusal

    async def record(self, usage):
        self.calls.append(usage)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


@pytest.fixture
async def models():
    async with FakeModels() as models:
        yield models
    assert not models.violations


@pytest.fixture
def settings(tmp_path, models):
    ours = {
        "DATA_DIR": str(tmp_path / "data"),
        "RUNNER_CONTAINER_IMAGE": IMAGE,
        "GITHUB_TOKEN": "github-test-token-77e0",
    }
    return parse(models.env() | {f"GUGABOBO_{name}": value for name, value in ours.items()})


@pytest.fixture
async def sandbox(settings):
    async with aclosing(Sandbox(settings)) as sandbox:
        yield sandbox
        await sandbox.remove_orphans()


@pytest.fixture
async def workspace(sandbox, repository):
    repository.push({"greeting.txt": "helo\n"})
    async with sandbox.workspace(repository.remote, name="task-1") as workspace:
        yield workspace


@pytest.fixture
async def this_host(sandbox, runner_image):
    """The address at which a container on the engine's ordinary network finds this machine."""
    bridge = await sandbox.engine.call(lambda api: api.inspect_network("bridge"))
    return psutil.net_if_addrs()[bridge["Options"]["com.docker.network.bridge.name"]][0].address


@pytest.fixture
def meter():
    return Meter()


@pytest.fixture
def asking(settings, meter, runner_image):
    """Makes a request; with `shell` text, for the generic runtime."""

    def make(provider="anthropic", shell=None, **how):
        endpoint = next(one for one in llm.code_chain(settings) if one.provider == provider)
        usual = {"instructions": "Keep it small.", "prompt": "Mend the greeting.", "meter": meter}
        usual |= {"runtime": "command", "command": ["sh", "-c", shell]} if shell else {}
        return AgentRequest(**{"endpoint": endpoint, "timeout": 120, **usual, **how})

    return make
