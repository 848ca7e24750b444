"""Lets an owner ask in plain words what the bot did, and why. These tools only read."""

from datetime import datetime, time, timedelta

from sqlalchemy import func, select

from gugabobo.approvals import open_cards
from gugabobo.chat.tools.tool import ChatTool, Context
from gugabobo.db import Json, Tx
from gugabobo.people import Role
from gugabobo.releases.tables import Reflection
from gugabobo.tasks import records
from gugabobo.tasks.tables import Task
from gugabobo.untrusted import untrusted

MOST_TASKS = 40
MOST_CHARS = 20_000
SHOWN = ("id", "kind", "repo", "number", "title", "source", "status", "outcome", "cost_usd")


async def recent_work(ctx: Context, days: int = 1) -> str:
    """What you did on GitHub (reviews, issue evaluations, fixes, merges) and what awaits the owner.

    `days` is 1 for today, 2 for today and yesterday, and so on.
    """
    ctx.deps.require_private()
    zone = ctx.deps.services.settings.timezone

    def gather(tx: Tx) -> Json:
        first_day = tx.now.astimezone(zone).date() - timedelta(days=min(max(days, 1), 365) - 1)
        since = datetime.combine(first_day, time(), zone)
        recent = Task.created_at >= since
        counts = select(Task.kind, func.count()).where(recent).group_by(Task.kind)
        tasks = select(Task).where(recent).order_by(Task.id.desc()).limit(MOST_TASKS)
        ended = select(Reflection.summary).where(Reflection.created_at >= since)
        return {
            "task_counts": dict(tx.execute(counts).all()),
            "waiting": [card.summary for card in open_cards(tx) if not card.only_conversation],
            "pull_requests_ended": list(
                tx.scalars(ended.order_by(Reflection.id.desc()).limit(MOST_TASKS))
            ),
            "latest_tasks": [
                {name: getattr(task, name) for name in SHOWN} | {"summary": task.summary[:200]}
                for task in tx.scalars(tasks)
            ],
        }

    return untrusted("your task records", await ctx.deps.services.db.read(gather), MOST_CHARS)


async def explain_task(ctx: Context, task_id: int) -> str:
    """One task from `recent_work` in full: its rationale, its steps, and what it did on GitHub."""
    ctx.deps.require_private()
    detail = await ctx.deps.services.db.read(records.detail, task_id)
    return untrusted("your task records", str(detail), MOST_CHARS)


TOOLS = [ChatTool(recent_work, Role.OWNER), ChatTool(explain_task, Role.OWNER)]
