"""The channel and the tool that CONTRIBUTING.md shows, added as it says."""

import itertools
import re
import tomllib

import pytest
from aiohttp import web

from tests.fakes.server import FakeServer
from tests.manual import examples
from tests.waiting import until
from tests.world.tools import script, uses

TOKEN = "pigeon-token-5d1e"


class FakePigeon(FakeServer):
    def __init__(self):
        super().__init__()
        self.app.router.add_post("/{method}", self._call)
        self.unread, self.sent, self._ids = {}, {}, map(str, itertools.count(1))

    def env(self):
        return {"GUGABOBO_PIGEON_API_URL": self.url}

    async def _call(self, request):
        if request.headers["Authorization"] != TOKEN:
            raise web.HTTPUnauthorized
        given = await request.json()
        if (method := request.match_info["method"]) == "mark_read":
            del self.unread[given["id"]]
        elif method == "send":
            self.sent.setdefault(given["to"], []).append(given["text"])
        answer = {"id": next(self._ids), "name": "coo", "letters": list(self.unread.values())}
        return web.json_response(answer)

    async def next_for(self, person):
        return (await until(lambda: self.sent.get(person), f"a letter for {person}")).pop(0)

    async def ask(self, person, text):
        number = next(self._ids)
        self.unread[number] = {"id": number, "from": person, "text": text}
        return await self.next_for(person)


def install_the_channel(world):
    module, registration = examples("Adding a channel")
    ((group, entries),) = tomllib.loads(registration)["project"]["entry-points"].items()
    ((name, place),) = entries.items()
    (record := world.root / "site/pigeon-1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: pigeon\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[{group}]\n{name} = {place}\n")
    (record.parent / f"{place.partition(':')[0]}.py").write_text(module)
    world.env["PYTHONPATH"] = str(record.parent)


@pytest.mark.slow
async def test_a_channel_is_one_file_and_one_registration(world):
    install_the_channel(world)
    pigeon = await world.add(FakePigeon())
    world.github.repository("web")
    world.configure(language="en")

    typed = f"en\na-wrong-token\n{TOKEN}\n"
    said = (await world.cli("init", stdin=typed, installed=True)).stdout
    assert re.search(r"(?s)Pigeon · The bot's token.*FAIL pigeon.*PASS pigeon: coo", said)

    await world.start(installed=True)
    world.secrets.add(TOKEN)
    pigeon.fail("unread", status=503)
    assert "my owner" in await pigeon.ask("U0Ab", re.search(r"GB(-\w{4}){3}", said)[0])
    assert "owner" in await pigeon.ask("U0Ab", "/whoami")
    assert "owner" not in await pigeon.ask("u0ab", "/whoami")
    assert "pigeon:user:U1Cd" in await pigeon.ask("U0Ab", "/access Pigeon:U1Cd trusted")
    assert "trusted" in await pigeon.ask("U1Cd", "/whoami")

    letter = {"recipient": "U1Cd", "content": f"hello {TOKEN}"}
    await pigeon.ask("U0Ab", script(world, ("send_pigeon_message", letter)))
    assert "Pigeon user U1Cd" in await pigeon.next_for("U0Ab")
    await pigeon.ask("U0Ab", "/send 1")
    assert await pigeon.next_for("U1Cd") == "hello [redacted]"

    found = await world.http.get("/messages", params={"conversation_id": "pigeon:user:U0Ab"})
    assert "request-" in found.text


def add_the_tool():
    from gugabobo.chat import tools

    exec(examples("Adding a tool")[0], module := {})
    # Whoever has followed the guide has it already.
    tools.TOOLS[:] = [t for t in tools.TOOLS if t.build().name != "roll_die"] + module["TOOLS"]


async def test_a_tool_is_one_file_and_one_registration(world):
    await world.start(prelude=add_the_tool)
    assert "\n1\n" in await uses(world, world.telegram.person(20002), "roll_die", sides=1)
