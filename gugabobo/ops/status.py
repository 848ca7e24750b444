"""The state of the bot at a glance, for `gugabobo status` and `GET /status`."""

from datetime import timedelta

from sqlalchemy import func, select

from gugabobo import maintenance
from gugabobo.approvals import open_cards
from gugabobo.config import Settings
from gugabobo.db import Json, Tx
from gugabobo.jobs.tables import UNFINISHED, JobRow, WorkerRow
from gugabobo.spend.ledger import today


def live_workers(tx: Tx, settings: Settings) -> list[WorkerRow]:
    since = tx.now - timedelta(seconds=3 * settings.execution_heartbeat_seconds)
    return list(tx.scalars(select(WorkerRow).where(WorkerRow.seen_at > since)))


def status(tx: Tx, settings: Settings) -> Json:
    return {
        "database": tx.connection().dialect.name,
        "workers": len(live_workers(tx, settings)),
        "unfinished_jobs": tx.scalar(select(func.count()).where(JobRow.status.in_(UNFINISHED))),
        "waiting_for_owner": len(open_cards(tx)),
        "paused": maintenance.paused(tx, settings),
        "spent_today_usd": round(today(tx, settings).total_usd, 4),
        "daily_budget_usd": settings.daily_budget_usd,
    }
