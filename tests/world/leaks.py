"""Looks for the credentials that the bot was given in all that it wrote, stored, sent or asked."""

from contextlib import closing
from urllib.parse import urlsplit

from pydantic import SecretStr
from sqlalchemy import select

from gugabobo.config.environment import parse
from gugabobo.config.redaction import SHORTEST_SECRET, TELLING_START
from gugabobo.db import Database
from gugabobo.db.schema import metadata

NAMES = [f"GUGABOBO_{name.upper()}" for name, value in parse({}) if isinstance(value, SecretStr)]


def secrets_in(environment):
    """Of an address, only its password; of Telegram's token, not the bot's public id.

    The start of each stands for it, so that one which was cut short is found too.
    """
    values = (environment.get(name, "") for name in NAMES)
    parts = (urlsplit(v).password or "" if "://" in v else v.rpartition(":")[2] for v in values)
    return {part[:TELLING_START] for part in parts if len(part) >= SHORTEST_SECRET}


def rows_of(url):
    with closing(Database(url)) as db, db.transaction(write=False) as tx:
        return {t.name: str(tx.execute(select(t)).all()) for t in metadata().sorted_tables}


def files(*paths):
    for path in paths:
        if path.is_file() and not path.name.startswith(".env"):
            yield path, path.read_bytes().decode("latin-1")


def _places(world):
    yield from files(*world.home.rglob("*"), *world.root.glob("process-*.[oe][ur][tr]"))
    for call in world.models.calls:
        yield f"a request to {call.model}", call.text
    for chat in (*world.telegram.chats.values(), *world.qq.chats.values()):
        previews = world.telegram.drafts.get(chat)
        yield f"the chat with {chat.name}", str([previews, *map(_content, chat.messages)])
    for repo in world.github.repositories:
        reviews = [review for pull in repo.pulls for review in pull.reviews]
        posts = [*repo.topics.values(), *reviews]
        for post in (*posts, *(comment for each in posts for comment in each.comments)):
            if post.author == world.github.login:
                yield repo.full_name, f"{getattr(post, 'title', '')} {post.body}"


def _content(message):
    return message.text, message.buttons, message.files


def found(world, secrets, more=()):
    """Each leak, with its place and the words before it."""
    return [
        f"{place}: …{text[max(at - 80, 0) : at]!r}{secret}"
        for place, text in (*_places(world), *dict(more).items())
        for secret in secrets
        if (at := text.find(secret)) >= 0
    ]
