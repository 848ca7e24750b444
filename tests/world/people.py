"""What several stories about people share."""

import asyncio
import re

from gugabobo.locales import Catalog

text = Catalog("zh")


async def code_of(person):
    return re.search(r"GB(-\w{4}){3}", (await person.asks("绑定账号")).text)[0]


def kept_bytes(world):
    """Every file that the bot has written, its database and its output among them."""
    files = [*world.home.rglob("*"), *world.root.glob("process-*")]
    return b"".join(path.read_bytes() for path in files if path.is_file())


def hold(world, words):
    """The model's answers to prompts with these words wait until the event is set."""
    release = asyncio.Event()

    async def answer(call):
        await release.wait()
        return f"at last: {call.prompt.splitlines()[-1]}"

    world.models.on(lambda call: words in call.prompt, answer)
    return release
