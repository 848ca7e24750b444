"""The runtime that CONTRIBUTING.md shows, added as it says to a copy of the package."""

import re
import shutil
import uuid

import pytest

from scripts.reference import ROOT
from tests.manual import examples
from tests.operations.shell import run
from tests.world.workshop import report

MY_AGENT = """#!/usr/bin/env python3
import json, os, sys, urllib.request
told = [("system", open(sys.argv[4]).read()), ("user", sys.stdin.read())]
body = {"model": sys.argv[2], "messages": [{"role": r, "content": c} for r, c in told]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
reply = urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), key))
open("app.py", "w").write("PRICE = 2\\n")
print(json.load(reply)["choices"][0]["message"]["content"])
"""


@pytest.fixture
async def image_with_my_agent(tmp_path, runner_image):
    (folder := tmp_path / "image").mkdir()
    (folder / "my-agent").write_text(MY_AGENT)
    (folder / "my-agent").chmod(0o755)
    (folder / "Dockerfile").write_text(f"FROM {runner_image}\nCOPY my-agent /usr/local/bin/\n")
    await run("docker", "build", "--tag", name := f"gugabobo-mine:{uuid.uuid4().hex[:8]}", folder)
    yield name
    await run("docker", "rmi", name)


def add_the_runtime(world):
    module, registration = examples("Adding a runtime")
    package = shutil.copytree(ROOT / "gugabobo", world.root / "checkout/gugabobo")
    (package / "sandbox/runtimes/mine.py").write_text(module)
    agents = package / "config/policy/agents.py"
    agents.write_text(re.sub(r"(?m)^RuntimeName = .*\n", registration, agents.read_text()))
    world.env["PYTHONPATH"] = str(package.parent)


@pytest.mark.slow
async def test_a_runtime_is_one_file_and_one_registration(world, desk, image_with_my_agent):
    add_the_runtime(world)
    world.configure(runner_container_image=image_with_my_agent)
    desk.agent("engineer", runtime="mine", command=[], allowed_operations=["push", "open-pr"])
    world.models.on("The price is wrong", report("Raised the price."))
    issue = desk.repo.open_issue("The price is wrong", "It should be 2.")

    await world.cli("run", f"acme/web#{issue.number}", "--agent", "engineer", installed=True)

    (pr,) = desk.repo.pulls
    assert pr.read("app.py") == "PRICE = 2\n" and "Raised the price." in pr.body
    assert "You are maintaining" in world.models.calls[0].system
