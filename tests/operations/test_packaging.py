import asyncio
import json
import os
import re
import shutil
import sys
import uuid
from contextlib import AsyncExitStack, suppress
from ipaddress import ip_network
from pathlib import Path

import pytest

from gugabobo import envfile
from tests.needs import need
from tests.operations.shell import CHECKOUT, run, source_files
from tests.scenarios.reviewing import Script, finding, source
from tests.waiting import until
from tests.world import processes

UV = Path(sys.executable).with_name("uv")


async def test_the_units_are_valid_and_the_service_is_confined(tmp_path):
    need(shutil.which("systemd-analyze"), "systemd-analyze")
    for link in ("current", "good"):
        (tmp_path / link).mkdir()
        (tmp_path / link / ".venv").symlink_to(sys.prefix)
    for unit in (CHECKOUT / "deploy/systemd").iterdir():
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/gugabobo", str(tmp_path)))

    # A misspelt directive is only a warning.
    assert "gugabobo" not in await run("systemd-analyze", "verify", *tmp_path.glob("gugabobo*"))
    exposure = ("systemd-analyze", "security", "--offline=true", "--threshold=25")
    await run(*exposure, tmp_path / "gugabobo.service")


@pytest.mark.slow
async def test_the_launcher_starts_restarts_and_stops_the_bot(world):
    async def launcher(action):
        script = CHECKOUT / "scripts/launcher.py"
        return await run(sys.executable, script, action, cwd=world.home, env=world.env)

    world.configure(language="en", telegram_bot_token=None)
    try:
        await launcher("start")
        assert "running already" in await launcher("start")
        assert "has stopped" in await launcher("restart")
        assert (await world.http.get("/health")).is_success
    finally:
        await launcher("stop")
    assert not await world.answer_to("/health")


async def _wheel(folder):
    await run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CHECKOUT)
    return next(folder.glob("*.whl")), None


async def _git_url(folder):
    for name, content in source_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost")
    for words in ("init -q", "add .", "commit -qm release"):
        await run(*git, *words.split())
    return f"gugabobo @ git+{folder.as_uri()}", (await run(*git, "rev-parse", "HEAD")).strip()


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """One environment for both installs, so that the libraries are compiled once."""
    return tmp_path_factory.mktemp("outside")


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("package", [_wheel, _git_url])
async def test_an_install_outside_the_checkout_serves_chats_and_reviews(
    world, outside, package, monkeypatch
):
    requirement, commit = await package(world.root / "package")
    python = outside / "bin/python"
    await run(UV, "venv", "--allow-existing", "--python", sys.executable, outside)
    await run(UV, "pip", "uninstall", "--python", python, "gugabobo")
    index = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple")
    pinned = ("--default-index", index, "--constraints", CHECKOUT / "requirements.lock")
    await run(UV, "pip", "install", "--python", python, *pinned, requirement, cwd=world.home)
    shutil.rmtree(world.root / "package")
    monkeypatch.setattr(processes, "EXECUTABLE", outside / "bin/gugabobo")
    Script(world).findings = [finding(13, "Divides by zero")]
    repo = world.github.repository("web", {"app.py": source()})
    pr = repo.open_pr({"app.py": source(n13="value_13 = 1 / 0")})

    await world.start(installed=True)

    assert (await world.http.get("/health")).json()["revision"] == commit
    for platform in ("qq", "telegram"):
        await world.owner(platform).says("你好")
        await world.owner(platform).message_with("你好")
    persona = (CHECKOUT / "soul.md").read_text().strip().splitlines()[-1]
    assert any(persona in call.system for call in world.models.calls)
    await until(lambda: pr.reviews)
    assert "Divides by zero" in pr.reviews[0].comments[0].body
    assert "<html" in (await world.http.get("/dashboard", follow_redirects=True)).text
    site = next(outside.glob("lib/*/site-packages"))
    shipped = {name.removeprefix("adapters/") for name in source_files() if "/" in name}
    for name in shipped:
        assert (site / re.sub("^runner-image", "gugabobo/bundled/runner-image", name)).exists()


async def _bridged(stack, fake, gateway):
    """The fakes listen on loopback, which a container cannot reach. This listens on the bridge."""

    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                writer.write(data)
        writer.close()

    async def forward(reader, writer):
        back, forth = await asyncio.open_connection("127.0.0.1", int(fake.url.split(":")[-1]))
        await asyncio.gather(pipe(reader, forth), pipe(back, writer))

    listener = await asyncio.start_server(forward, gateway)
    stack.callback(listener.close)
    return f"http://host.docker.internal:{listener.sockets[0].getsockname()[1]}"


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_the_compose_stack_answers_a_message_and_can_run_code(world, runner_image):
    has_plugin = "version" in (await run("docker", "compose", "version", ok=None))[:30].lower()
    program = (
        ["docker", "compose"] if has_plugin else [need(shutil.which("docker-compose"), "Compose")]
    )
    name = f"gugabobo-test-{uuid.uuid4().hex[:8]}"
    env = os.environ | {
        "BASE": runner_image,
        "BUILD_NETWORK": "host",
        "BOT_IMAGE": name,
        "BOT_HOME": str(world.home),
        "BOT_PORT": world.url.split(":")[-1],
    }

    def compose(*arguments, **how):
        file = CHECKOUT / "deploy/compose.yaml"
        return run(*program, "-f", file, "-p", name, *arguments, env=env, **how)

    listed = await compose("--profile", "qq", "--profile", "postgres", "config", "--services")
    assert set(listed.split()) == {"gugabobo", "napcat", "postgres"}
    (bridge,) = json.loads(await run("docker", "network", "inspect", "bridge"))
    subnet = ip_network(bridge["IPAM"]["Config"][0]["Subnet"])
    async with AsyncExitStack() as stack:
        world.configure(runner_container_image=runner_image, language="en")
        text = envfile.edited("", {k: v for k, v in world.env.items() if "GUGABOBO_" in k})
        for fake in world.fakes:
            inside = await _bridged(stack, fake, str(subnet[1]))
            text = re.sub(rf"{re.escape(fake.url)}\b", inside, text)
        envfile.write(world.home / ".env", text)
        stack.push_async_callback(compose, "down", "--volumes", "--rmi", "all", ok=None)

        await compose("up", "--build", "--detach")

        await until(lambda: world.answer_to("/health"), "the container to listen")
        assert "你好" in await world.owner().asks("你好")
        checks = await compose("exec", "-T", "gugabobo", "gugabobo", "doctor", ok=None)
        assert re.search("PASS Runner: A container starts.*claude", checks), checks


INSTALLING_TWICE = """
mkdir /source && cp -r /deploy /source && cd /source
git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first
echo 'true' >/usr/local/bin/systemctl
echo '[ -n "$PIP_INDEX_URL" ]' >/usr/local/bin/make
chmod +x /usr/local/bin/systemctl /usr/local/bin/make
if env -u PIP_INDEX_URL deploy/install.sh; then exit 1; fi
PIP_INDEX_URL=https://mirror.example/simple deploy/install.sh
cat /opt/gugabobo/deploy.toml
"""


async def test_the_mirror_that_mended_an_install_is_kept_for_deployments(runner_image):
    container = ("docker", "run", "--rm", "--network=none", "--user=0", "--entrypoint=sh")
    scripts = f"--volume={CHECKOUT / 'deploy'}:/deploy:ro"
    said = await run(*container, scripts, runner_image, "-ec", INSTALLING_TWICE)
    assert "[environment]\nPIP_INDEX_URL = 'https://mirror.example/simple'" in said
