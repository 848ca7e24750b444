"""Telling someone with write access why their comment started nothing."""

from dataclasses import asdict

from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.github import Missing
from gugabobo.github.text import fit, marker
from gugabobo.jobs import Job, enqueue
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks.projects import kinds
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.scope import Scope

MARKER = "declined"


def queue(tx: Tx, search: Search) -> None:
    for reply in search.replies:
        args = {"repo": search.name, **asdict(reply)}
        enqueue(tx, kinds.DECLINE, args, key=f"declined:{reply.key}")


async def answer(services: Services, job: Job) -> None:
    scope = Scope(services, current(services), job.args["repo"])
    number, asked = job.args["number"], str(job.args["comment_id"])
    if Grant.COMMENT not in scope.policy.cap(scope.name):
        return
    try:
        posted = await scope.posted(number, MARKER, asked)
    except Missing:
        return
    if not posted:
        words = services.text("projects.declined", cause=job.args["cause"])
        await scope.repo.comment(number, fit(words, marker(MARKER, asked)))
