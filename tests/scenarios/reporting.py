"""Records of runs, as the pipelines leave them."""

from datetime import timedelta

from gugabobo.llm import Usage
from gugabobo.reports.tables import Verdict
from gugabobo.spend import ledger
from gugabobo.spend.tables import ModelCall
from gugabobo.tasks import records
from gugabobo.tasks.tables import TaskKind, TaskStatus


def call(tx, settings, at, usd, model="opus", task=None, tokens=(1000, 100)):
    now, tx.now = tx.now, at
    usage = Usage(
        model=model, input_tokens=tokens[0], output_tokens=tokens[1], cached_tokens=0, cost_usd=usd
    )
    ledger.record(tx, settings, ledger.Charge("fix" if task else "chat", task_id=task), usage)
    tx.query(ModelCall).order_by(ModelCall.id.desc()).first().created_at = at
    tx.now = now


def run(tx, settings, at, usd=1.0, *, kind="code", status="done", said=True, verdict=None, **more):
    """It takes a minute, and makes one model call."""
    usual = {"repo": "acme/web", "number": 1, "title": "A title", "source": "label"}
    model, summary, did = more.pop("model", "opus"), more.pop("summary", ""), more.pop("did", ())
    now, tx.now = tx.now, at
    task = records.create(tx, TaskKind(kind), **usual | more)
    records.start(tx, task.id).reported_success = said if kind == "code" else None
    call(tx, settings, at, usd, model, task.id)
    for action, number, ref in did:
        url = f"https://github.example/{task.repo}/issues/{number}"
        records.acted(tx, task.id, action, number=number, ref=str(ref), url=url)
    tx.now = at + timedelta(minutes=1)
    records.finish(tx, task.id, TaskStatus(status), summary=summary, model=model)
    if verdict:
        tx.insert(Verdict(task_id=task.id, run_at=at, **verdict))
    tx.now = now
    return task.id
