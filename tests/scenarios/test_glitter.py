"""The real Glitter at both ends. It broadcasts, so the story runs where there is only loopback."""

import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from tests.needs import need
from tests.ports import free_port
from tests.waiting import until
from tests.world.tools import uses

ISOLATE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


@pytest.mark.slow
def test_glitter_in_a_network_of_its_own(request, tmp_path):
    can_isolate = shutil.which("unshare") and subprocess.run([*ISOLATE, "true"]).returncode == 0
    need(can_isolate, "network namespaces (unshare and ip)")
    options = ["-q", "-o", "python_functions=story_*", f"--basetemp={tmp_path / 'inner'}"]
    command = [*ISOLATE, sys.executable, "-m", "pytest", *options, __file__]
    ran = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.fixture
async def receiver(tmp_path):
    assert [name for name, card in psutil.net_if_stats().items() if card.isup] == ["lo"]
    (home := tmp_path / "receiver" / ".glitter").mkdir(parents=True)
    (home / "config.json").write_text('{"language": "en", "device_name": "laptop"}')
    port, inbox = free_port(), tmp_path / "inbox"
    options = ["--mode", "all", "--dir", inbox, "--port", str(port)]
    process = subprocess.Popen(
        [sys.executable, "-m", "glitter", "receive", *options],
        env={"HOME": str(home.parent), "PATH": os.environ["PATH"]},
        stdin=subprocess.DEVNULL,
    )
    sockets = psutil.Process(process.pid).net_connections
    await until(lambda: any(found.laddr.port == port for found in sockets("tcp")))
    yield port, inbox
    process.kill()
    process.wait()


async def story_files_arrive_and_failures_are_told(world, receiver):
    port, inbox = receiver
    (album := world.home / "data" / "glitter-send" / "相册").mkdir(parents=True)
    (photo := album / "a.txt").write_text("咕嘎")
    await world.start(glitter_peers=f"laptop=127.0.0.1:{port}")
    owner = world.owner("qq")

    async def confirm(peer, path, meanwhile=lambda: None):
        await uses(world, owner, "send_file_with_glitter", peer=peer, path=path)
        card = await owner.next_message()
        assert path in card
        meanwhile()
        await owner.asks(card.text.split("「")[1].split("」")[0])

    async def outcome(*draft):
        await confirm(*draft)
        return await owner.next_message()

    assert "已完成" in await outcome("laptop", "相册")
    await until(lambda: [file.read_text() for file in inbox.rglob("a.txt")] == ["咕嘎"])
    assert "失败了。Glitter 报告：error" in await outcome(f"127.0.0.1:{free_port()}", "相册/a.txt")
    assert "变过了" in await outcome("laptop", "相册/a.txt", lambda: photo.write_text("other"))

    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        await confirm(address, "相册/a.txt")
        bot = psutil.Process(world.bot.pid)
        [sender] = await until(bot.children)
        await world.bot.kill()
        sender.kill()
        await world.start()
        await owner.message_with("结果未知")
        assert not psutil.Process(world.bot.pid).children()
