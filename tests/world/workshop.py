"""A world with a policy, and an agent that does in the real runner whatever a test scripts."""

import asyncio
import json
from pathlib import Path

import pytest
import yaml

from gugabobo.tasks.projects.tables import Assignment, Stage
from gugabobo.tasks.tables import Task
from tests.fakes.grafana import FakeGrafana
from tests.waiting import until

STARTER = Path(__file__).parents[2] / "examples/policy"
SIGN = "[scripted agent]"
PROGRAM = f"""
import json, os, pathlib, sys, urllib.request
env = os.environ
skills = [path.read_text() for path in pathlib.Path(env["GUGABOBO_SKILLS_DIR"]).glob("*/*.md")]
trusted = pathlib.Path(env["GUGABOBO_INSTRUCTIONS_FILE"]).read_text()
seen = {{"env": dict(env), "skills": skills, "files": sorted(os.listdir())}}
body = {{
    "model": env["GUGABOBO_MODEL"],
    "max_tokens": 1000,
    "system": trusted,
    "messages": [{{"role": "user", "content": sys.stdin.read() + "\\n{SIGN}" + json.dumps(seen)}}],
}}
headers = {{"x-api-key": env["ANTHROPIC_API_KEY"], "content-type": "application/json"}}
url = env["ANTHROPIC_BASE_URL"] + "/v1/messages"
reply = urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers))
order = json.loads(json.load(reply)["content"][0]["text"])
for name, text in order["files"].items():
    pathlib.Path(name).write_text(text)
print(order["log"], file=sys.stderr)
print(order["says"])
"""
SCRIPTED = {"runtime": "command", "command": ["python3", "-c", PROGRAM]}


def report(summary="Looked into it.", success=True, actions=()):
    """An agent's last words."""
    return json.dumps({"success": success, "summary": summary, "actions": list(actions)})


def seen(call):
    """What the agent found in its container."""
    return json.loads(call.prompt.rpartition(SIGN)[2])


class Workshop:
    def __init__(self, world):
        self.world = world
        self.folder = world.root / "policy"
        self.repo = world.github.repository("web", {"app.py": "PRICE = 1\n"})
        world.owner(), world.owner("qq")
        world.configure(
            policy=self.folder,
            language="en",
            github_organization=None,
            policy_poll_seconds=0.5,
            cancel_poll_seconds=0.3,
        )
        self.write(
            "policies/repos.yaml", repos={"acme/web": {"agents": ["engineer"], "checks": ["true"]}}
        )
        self.agent("engineer", allowed_operations=["comment", "open-issue", "push", "open-pr"])
        self.does()

    def write(self, path, text=None, **keys):
        (file := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(".draft")
        draft.write_text(yaml.safe_dump(keys, allow_unicode=True) if text is None else text)
        draft.replace(file)

    def agent(self, name, **keys):
        self.write(f"agents/{name}.yaml", **{"allowed_repos": ["acme/web"], **SCRIPTED, **keys})

    def project(self, *sources, name="web", **keys):
        never = {"repo": "acme/web", "schedule": "0 0 29 2 *"}
        self.write(f"projects/{name}.yaml", **never | keys, sources=list(sources))

    def does(self, when="", *, files=None, log="", hold=False, **words):
        """With `hold`, the agent stays at work until the test sets the event that this gives."""
        go = asyncio.Event()

        async def answer(_call):
            if hold:
                await go.wait()
            return {"files": files or {}, "log": log, "says": report(**words)}

        self.world.models.on(lambda call: SIGN in call.text and when in call.text, answer)
        return go

    @property
    def runs(self):
        """The model call of each agent that has started."""
        return [call for call in self.world.models.calls if SIGN in call.text]

    @property
    def tasks(self):
        return self.world.rows(Task)

    async def settled(self, count):
        """Waits until that many tasks have ended and been reported."""
        await until(
            lambda: len(self.world.rows(Assignment, Assignment.stage == Stage.SETTLED)) >= count,
            f"{count} settled tasks",
            120,
        )
        return self.tasks

    async def run(self, *arguments, ok=True):
        return await self.world.cli("run", *arguments, ok=ok)

    async def grafana(self):
        return await self.world.add(FakeGrafana())


@pytest.fixture
def desk(world):
    """For stories in which no agent runs."""
    return Workshop(world)


@pytest.fixture
def shop(desk, runner_image):
    desk.world.configure(runner_container_image=runner_image)
    return desk
