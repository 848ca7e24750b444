"""Prometheus metrics. They are read from the database, so any process gives those of all."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy import func, select

from gugabobo import maintenance
from gugabobo.approvals import open_cards
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.jobs.tables import UNFINISHED, JobRow, Status, WorkerRow
from gugabobo.reports.tally import OF_VERDICT
from gugabobo.spend.ledger import today
from gugabobo.spend.tables import DaySpend
from gugabobo.tasks.tables import Task

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def exposition(tx: Tx, settings: Settings) -> bytes:
    return generate_latest(_Snapshot([*_work(tx), *_queues(tx), *_state(tx, settings)]))


@dataclass
class _Snapshot:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def _work(tx: Tx) -> Iterator[Metric]:
    runs = GaugeMetricFamily("gugabobo_runs", "Runs by their status now.", labels=["status"])
    for status, count in tx.execute(select(Task.status, func.count()).group_by(Task.status)):
        runs.add_metric([status], count)
    yield runs
    signals = GaugeMetricFamily("gugabobo_outcomes", "What became of runs.", labels=["signal"])
    totals = tx.execute(select(*map(func.sum, OF_VERDICT.values()))).one()
    for name, total in zip(OF_VERDICT, totals, strict=True):
        signals.add_metric([name], total or 0)
    yield signals


def _queues(tx: Tx) -> Iterator[Metric]:
    keys = (JobRow.queue, JobRow.status)
    jobs = GaugeMetricFamily("gugabobo_jobs", "Unfinished and failed.", labels=["queue", "status"])
    counted = select(*keys, func.count()).where(JobRow.status.in_((*UNFINISHED, Status.FAILED)))
    for queue, status, count in tx.execute(counted.group_by(*keys)):
        jobs.add_metric([queue, status], count)
    yield jobs
    delay = GaugeMetricFamily(
        "gugabobo_queue_delay_seconds", "How long the oldest due job has waited.", labels=["queue"]
    )
    due = select(JobRow.queue, func.min(JobRow.run_at))
    due = due.where(JobRow.status == Status.QUEUED, JobRow.run_at <= tx.now)
    for queue, since in tx.execute(due.group_by(JobRow.queue)):
        delay.add_metric([queue], (tx.now - since).total_seconds())
    yield delay


def _state(tx: Tx, settings: Settings) -> Iterator[Metric]:
    seen = tx.scalar(select(func.max(WorkerRow.seen_at)))
    gauges = {
        "spend_today_usd": ("Model spend today.", today(tx, settings).total_usd),
        "daily_budget_usd": ("The cap on a day's spend.", settings.daily_budget_usd),
        "approvals_waiting": ("Cards that wait for an owner.", len(open_cards(tx))),
        "paused": ("1 while maintenance is paused.", maintenance.paused(tx, settings)),
        "heartbeat_timestamp_seconds": ("A worker's last.", seen.timestamp() if seen else 0),
    }
    for name, (meaning, value) in gauges.items():
        yield GaugeMetricFamily(f"gugabobo_{name}", meaning, value)
    spent = tx.scalar(select(func.sum(DaySpend.total_usd))) or 0
    yield CounterMetricFamily("gugabobo_spend_usd", "All model spend.", spent)
