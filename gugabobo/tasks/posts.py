"""Reading an issue or a comment: whether it is ours, whose word counts, and in which lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TypeVar

from gugabobo.github import Repo
from gugabobo.github.models import Comment, Identity, Issue, Review, ReviewComment

Post = TypeVar("Post", bound=Comment | Issue | Review | ReviewComment)
_OUR_MARKER = re.compile("^<!-- gugabobo-", re.M)
_DISMISSAL = re.compile(
    r"/dismiss\b|(误报|不是问题|忽略)($|[\s,.:;!。—-])"
    r"|(false positive|not a bug|won['’]?t ?fix|by design) *($|[\r\n,.:;!。—-])"
)


def marked(me: Identity, posts: Iterable[Post], mark: str) -> Post | None:
    """The bot's own post with this marker. A write that may be a retry asks first."""
    return next((post for post in posts if mark in post.body and me.is_me(post.author)), None)


async def those_by_writers(repo: Repo, posts: Iterable[Post]) -> list[Post]:
    """An install may share its account with a person. What any install posted never counts."""
    typed = [post for post in posts if not _OUR_MARKER.search(post.body)]
    writers = {login for login in {post.author for post in typed} if await repo.can_write(login)}
    return [post for post in typed if post.author in writers]


async def by_a_writer(repo: Repo, post: Post) -> bool:
    return bool(await those_by_writers(repo, [post]))


def is_dismissal(reply: str) -> bool:
    """Of a reply to one of the bot's findings."""
    return bool(_DISMISSAL.match(unicodedata.normalize("NFKC", reply).strip().casefold()))


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def own_lines(body: str) -> Iterator[str]:
    """Each made `plain`. Not those in quotations, code blocks or HTML."""
    from markdown_it import MarkdownIt

    quoted = 0
    for token in MarkdownIt().parse(body.lstrip("\ufeff")):
        quoted += token.nesting if token.tag == "blockquote" else 0
        if token.type == "inline" and not quoted:
            yield from map(plain, token.content.splitlines())
