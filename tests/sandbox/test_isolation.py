"""What a program can see and do from inside the real container."""

import asyncio
import json
import os
import shlex
import sys
from contextlib import aclosing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from gugabobo import llm
from gugabobo.errors import Refusal
from gugabobo.sandbox import Author, CheckConfig, Outcome, Sandbox
from tests.fakes.models.server import KEYS
from tests.waiting import until

LOOK_AROUND = """
import glob, json, os, socket, subprocess, sys
def shell(command):
    return subprocess.run(command, shell=True, capture_output=True).stdout.decode(errors="replace")
def reaches(host):
    with socket.socket() as probe:
        return probe.connect_ex((host, int(sys.argv[1]))) == 0
seen = {
    "readable": shell("cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rh '' /tmp/task"),
    "sockets": shell("find /run /var/run /tmp /workspace /dev -type s"),
    "interfaces": [name for _, name in socket.if_nameindex()],
    "reached": [host for host in sys.argv[2:] if reaches(host)],
    "status": dict(line.split(":\\t", 1) for line in open("/proc/self/status")),
    "root": next(line.split()[3] for line in open("/proc/mounts") if line.split()[1] == "/"),
    "files": os.listdir(),
}
json.dump(seen, open("seen.json", "w"))
"""


async def containers(sandbox):
    label = {"label": f"gugabobo.install={sandbox.engine.install}"}
    return await sandbox.engine.call(lambda api: api.containers(all=True, filters=label))


async def running(sandbox):
    return [found for found in await containers(sandbox) if found["State"] == "running"]


async def test_an_agent_finds_no_credential_and_no_way_out(
    repository, workspace, asking, settings, monkeypatch, this_host
):
    secrets = [*KEYS.values(), settings.github_token.get_secret_value()]
    monkeypatch.setenv("GUGABOBO_GITHUB_TOKEN", secrets[-1])
    callers = []

    def heard(_, writer):
        callers.append(writer.close())

    async with await asyncio.start_server(heard, this_host, 0) as listener:
        port = listener.sockets[0].getsockname()[1]
        look = shlex.join(["python3", "-c", LOOK_AROUND, str(port), this_host])
        await workspace.run_agent(asking(shell=look))
        seen = json.loads((await workspace.change()).files[0].added_text)
        assert not callers
        # A set-up that the owner has given a network reaches the listener; the check cannot.
        call = f"bash -c ': > /dev/tcp/{this_host}/{port}'"
        networked = settings.model_copy(update={"runner_setup_network": "bridge"})
        async with (
            aclosing(Sandbox(networked)) as other,
            other.workspace(repository.remote, name="task-2") as second,
        ):
            verdict = await second.check(CheckConfig(setup=[call], checks=[f"! {call}"]))
        assert [check.outcome for check in verdict.checks] == [Outcome.PASSED]
        assert len(callers) == 1

    assert "Mend the greeting" in seen["readable"] and "ANTHROPIC_API_KEY=" in seen["readable"]
    assert not [secret for secret in secrets if secret in seen["readable"]]
    assert (seen["sockets"], seen["reached"], seen["files"]) == ("", [], ["greeting.txt"])
    assert "eth0" not in seen["interfaces"] and seen["root"].startswith("ro,")
    status = {name: value.split() for name, value in seen["status"].items()}
    assert "0" not in status["Uid"] and status["NoNewPrivs"] == ["1"]
    assert int(status["CapBnd"][0], 16) == 0


async def test_what_an_agent_plants_does_nothing_on_the_host(
    workspace, repository, asking, tmp_path
):
    (outside := tmp_path / "outside").mkdir(mode=0o700)
    (outside / "private.txt").write_text("the host's own")
    before = outside.stat()
    trap = f"touch {outside}/ran"
    plant = f"""set -e
        for place in . nested; do
            git init -q $place
            for key in core.fsmonitor filter.trap.clean diff.trap.textconv; do
                git -C $place config $key '{trap}'
            done
            for hook in pre-commit pre-push post-index-change; do
                printf '#!/bin/sh\\n{trap}' > $place/.git/hooks/$hook
            done
            chmod +x $place/.git/hooks/*
        done
        echo '* filter=trap diff=trap text eol=crlf' > .gitattributes
        echo kept > nested/file.txt; mkfifo nested/.gitignore; chmod 0 nested/file.txt nested
        ln -s {outside} folder; ln -sf {outside}/private.txt greeting.txt
        sleep 600 &
    """
    assert (await workspace.run_agent(asking(shell=plant))).ending == "done"
    change = await workspace.change()
    await workspace.check(CheckConfig(setup=[], checks=["true"]))
    await workspace.commit("Planted", Author("Bot", "bot@example.com"), datetime.now(UTC))
    await workspace.push("fix")

    paths = [file.path for file in change.files]
    assert paths == [".gitattributes", "folder", "greeting.txt", "nested/file.txt"]
    assert "the host's own" not in change.patch
    assert repository.on_remote("show", "fix:nested/file.txt") == b"kept\n"
    assert [path.name for path in outside.iterdir()] == ["private.txt"]
    assert (outside.stat().st_mode, outside.stat().st_uid) == (before.st_mode, before.st_uid)


async def test_a_deadline_or_a_cancellation_removes_the_container_and_the_edits(
    sandbox, workspace, asking
):
    with pytest.raises(llm.ModelTimeout):
        await workspace.run_agent(asking(shell="touch half; sleep 600", timeout=0.5))
    assert not await containers(sandbox)

    task = asyncio.create_task(workspace.run_agent(asking(shell="touch half; sleep 600")))
    (found,) = await until(lambda: running(sandbox))
    about = await sandbox.engine.call(lambda api: api.inspect_container(found["Id"]))
    await until(Path(about["Mounts"][0]["Source"], "half").exists, "the agent's edit")
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled() and not await containers(sandbox) and not await workspace.change()
    assert [mount["Destination"] for mount in about["Mounts"]] == ["/workspace"]
    assert all(about["HostConfig"][limit] > 0 for limit in ("Memory", "NanoCpus", "PidsLimit"))


DOOMED = """
import asyncio, sys
from gugabobo.config import Settings
from gugabobo.sandbox import CheckConfig, Remote, Sandbox
async def work(sandbox, name):
    async with sandbox.workspace(Remote(sys.argv[3]), name=name) as workspace:
        await workspace.check(CheckConfig(setup=[], checks=["sleep 600"]))
async def main():
    sandbox = Sandbox(Settings(data_dir=sys.argv[1], runner_container_image=sys.argv[2]))
    await asyncio.gather(*(work(sandbox, f"task-{number}") for number in (1, 12, 3)))
asyncio.run(main())
"""


async def test_containers_stop_with_a_killed_bot_and_recovery_removes_them(
    sandbox, repository, settings, runner_image
):
    repository.push({"greeting.txt": "helo\n"})
    arguments = (settings.data_dir, runner_image, repository.remote.url)
    bot = await asyncio.create_subprocess_exec(sys.executable, "-c", DOOMED, *arguments)

    async def is_running(count):
        return len(await running(sandbox)) == count

    async def left():
        names = {found["Labels"]["gugabobo.workspace"] for found in await containers(sandbox)}
        assert names == {folder.stem for folder in (sandbox.root / "workspaces").iterdir()}
        return names

    try:
        await until(lambda: is_running(3))
    finally:
        bot.kill()
        await bot.wait()
    await until(lambda: is_running(0))
    async with sandbox.workspace(repository.remote, name="task-1"):
        pass
    assert await left() == {"task-12", "task-3"}
    await sandbox.remove_orphans(keep=["task-3"])
    assert await left() == {"task-3"}


async def test_diagnosis_names_what_is_missing(settings, runner_image, monkeypatch, tmp_path):
    async def diagnosis(**changed):
        async with aclosing(Sandbox(settings.model_copy(update=changed))) as sandbox:
            return await sandbox.diagnose()

    found = await diagnosis()
    assert not found.problem and {"claude", "codex", "go"} <= set(found.programs)
    assert "runner build" in str((await diagnosis(runner_container_image="absent:1")).problem)
    monkeypatch.setitem(os.environ, "DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    problem = (await diagnosis()).problem
    assert isinstance(problem, Refusal) and "Cannot reach docker" in str(problem)
