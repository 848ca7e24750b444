"""Telling someone with write access why their comment started nothing."""

from dataclasses import asdict

from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.github import Missing
from gugabobo.github.text import fit, marker, read_marker
from gugabobo.jobs import Job, enqueue
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks.projects import kinds
from gugabobo.tasks.projects.picking.search import Search

MARKER = "declined"


def queue(tx: Tx, search: Search) -> None:
    for reply in search.replies:
        args = {"repo": search.name, **asdict(reply)}
        enqueue(tx, kinds.DECLINE, args, key=f"declined:{reply.key}")


async def answer(services: Services, job: Job) -> None:
    name, number, asked = job.args["repo"], job.args["number"], str(job.args["comment_id"])
    if Grant.COMMENT not in current(services).cap(name):
        return
    repo, me = services.github.repo(name), await services.github.identity()
    try:
        comments = await repo.comments(number)
    except Missing:
        return
    if not any(me.is_me(c.author) and read_marker(c.body, MARKER) == asked for c in comments):
        words = services.text("projects.declined", cause=job.args["cause"])
        await repo.comment(number, fit(words, marker(MARKER, asked)))
