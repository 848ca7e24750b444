"""Times every page and GET endpoint of a real server: `python -m benchmarks.pages [DATABASE_URL]`.

The database holds a million messages in 2,000 conversations (100,000 of them in one), 100,000
runs, and 100,000 rows in each other table that grows with use. It exits with 1 if the median of any
address is over 200 ms. The pages that read from GitHub are left out.
"""

import asyncio
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import get_args, get_type_hints

import httpx
import psutil
from sqlalchemy import insert

from benchmarks import reports
from gugabobo.approvals import Approval
from gugabobo.chat.drafts.tables import Draft
from gugabobo.chat.memory import index
from gugabobo.chat.memory.tables import Conversation, Memory, Message
from gugabobo.db import Base, Json, Tx
from gugabobo.jobs.tables import JobRow
from gugabobo.messaging.tables import Delivery
from gugabobo.ops.deployment.tables import Deployment
from gugabobo.people.tables import Account, AuditEntry, Person
from gugabobo.releases.tables import PullRequest, Reflection
from gugabobo.spend.tables import ModelCall
from gugabobo.tasks.brief import Brief, Trigger
from gugabobo.tasks.fix.tables import Improvement, IssueRun
from gugabobo.tasks.projects.tables import ProjectTick
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.tables import Feedback, TaskEvent
from gugabobo.web.api.conversations import SEARCHED_AT_ONCE
from gugabobo.web.application import API, PAGES
from tests.world import World

MESSAGES, PEOPLE, LONGEST, ROWS = 1_000_000, 2_000, 100_000, 100_000
TARGET_MS, REPEATS = 200, 5
LINES = (Path(__file__).parent / "data/memory-zh.txt").read_text("utf-8").split()
BUSIEST = "person:1:direct"
FILTERED = f"""
/messages?conversation_id={BUSIEST} /messages?conversation_id={BUSIEST}&before=100
/messages?before=100 /messages/search?conversation_id={BUSIEST}&q=周末去哪里爬山
/dashboard/conversations/{BUSIEST}?q=周末去哪里爬山
/messages/search?q=周末去哪里爬山 /memories/search?q=爬山 /dashboard/memories?q=爬山
/tasks?before=100 /tasks?status=done /tasks?project=acme/project-3 /reports/figures?days=0
/dashboard/executions?status=done /dashboard/executions?status=failed
/dashboard/executions?routine=true /dashboard/pulls?status=merged /dashboard/pulls?status=closed
/dashboard/feedback?status=ignored /dashboard/deliveries?status=failed /approvals?status=used
/approvals?kind=push /project-ticks?project=web
""".split()


def store(tx: Tx, table: type[Base], count: int, particular: Callable[[int], Json]) -> None:
    """Rows 1 to `count`. A required column that `particular` leaves out gets a plain value."""
    plain = {str: "some ordinary words", int: 1, float: 0.1, bool: False, Json: {}}
    plain |= {datetime: tx.now, date: tx.now.date(), list[Json]: []}
    hints, columns = get_type_hints(table), table.__table__.columns
    required = [c.key for c in columns if not (c.nullable or c.default or c.primary_key)]
    usual = {name: plain.get(get_args(hints[name])[0]) for name in required}
    rows: Iterator[Json] = (usual | particular(n) for n in range(1, count + 1))
    while batch := list(islice(rows, 20_000)):
        tx.connection().execute(insert(table.__table__), batch)


def fill_chat(tx: Tx) -> None:
    pick, each = random.Random(0), (MESSAGES - LONGEST) // (PEOPLE - 1) + 1

    def conversation(n: int) -> Json:
        size = LONGEST if n == 1 else each
        # Only those that a search reaches are indexed.
        marks = {"size": size, "indexed": 0 if n <= SEARCHED_AT_ONCE else size, "fresh_from": 0}
        window = {"window_from": size - 40, "summarised": size - 40}
        at = tx.now - timedelta(minutes=n)
        return {"id": f"person:{n}:direct", "updated_at": at, **marks, **window}

    def message(n: int) -> Json:
        person, position = (-1, n - 1) if n <= LONGEST else divmod(n - 1 - LONGEST, each)
        place = {"conversation_id": f"person:{person + 2}:direct", "position": position}
        role = ("user", "assistant")[position % 2]
        return {**place, "role": role, "content": pick.choice(LINES) + pick.choice(LINES)}

    store(tx, Person, PEOPLE, lambda n: {})
    store(tx, Account, PEOPLE, lambda n: {"person_id": n, "platform": "qq", "user_id": str(n)})
    store(tx, Conversation, PEOPLE, conversation)
    store(tx, Message, LONGEST + each * (PEOPLE - 1), message)
    store(
        tx,
        Memory,
        5 * PEOPLE,
        lambda n: {"subject": f"person:{n % PEOPLE}:direct", "content": f"{pick.choice(LINES)}{n}"},
    )


def fill_work(tx: Tx) -> None:
    reports.fill(tx)
    card = {"kind": "merge", "status": "used", "payload": {"pull_id": 1}}
    job = {"kind": "chat.turn", "queue": "chat", "status": "done", "finished_at": tx.now}
    pull = {"status": "merged", "checks_status": "success"}
    brief = Brief(repo="acme/web", title="A title", trigger=Trigger(type="issue"))
    plan = {"approval_status": "approved", "brief": brief.model_dump(mode="json")}
    particulars: dict[type[Base], Callable[[int], Json]] = {
        JobRow: lambda n: job | {"subject": None if n % 1000 else f"review:{n}"},
        CodeReviewRun: lambda n: {"task_id": n, "pr_number": n, "status": "completed"},
        IssueRun: lambda n: {"task_id": n, "issue_number": n, "status": "worthwhile"},
        Improvement: lambda n: plan | {"task_id": n},
        PullRequest: lambda n: pull | {"number": n},
        Reflection: lambda n: {"pull_request_id": n, "outcome": "merged"},
        Approval: lambda n: card | {"subject": str(n)},
        Delivery: lambda n: {"status": "sent", "topic": None if n % 100 else f"approval:{n}"},
        Draft: lambda n: {"kind": "message", "status": "done"},
        ProjectTick: lambda n: {"outcome": "idle"},
        Deployment: lambda n: {"status": "deployed"},
        TaskEvent: lambda n: {"task_id": n},
        ModelCall: lambda n: {"task_id": n, "created_at": tx.now - timedelta(minutes=5 * n)},
        Feedback: lambda n: {},
        AuditEntry: lambda n: {},
    }
    for table, particular in particulars.items():
        store(tx, table, ROWS, particular)


def addresses() -> list[str]:
    routes = [r for module in (*API, *PAGES) for r in module.router.routes if "GET" in r.methods]
    paths = (re.sub("(?<=guidance/){name}", "soul.md", route.path) for route in routes)
    wanted = (path for path in paths if not re.search("(diff|checks|search|^/)$|static", path))
    return [path.format(id=1, name=BUSIEST) for path in wanted] + FILTERED


async def measure(client: httpx.AsyncClient, server: psutil.Process, path: str) -> float:
    (await client.get(path)).raise_for_status()
    clock, used = [], sum(server.cpu_times()[:2])
    for _ in range(REPEATS):
        began = time.perf_counter()
        (await client.get(path)).raise_for_status()
        clock.append(1000 * (time.perf_counter() - began))
    cpu = 1000 * (sum(server.cpu_times()[:2]) - used) / REPEATS
    print(f"{statistics.median(clock):6.0f} ms, {cpu:4.0f} of the server's CPU  {path}", flush=True)
    return statistics.median(clock)


async def main(folder: Path) -> int:
    async with World(folder) as world:
        world.configure(database_url=next(iter(sys.argv[1:]), None), disabled=True)
        world.settings.data_dir.mkdir()
        await world.db.write(fill_chat)
        await world.db.write(fill_work)
        index.clear_backlog(world.db)
        server = psutil.Process((await world.start("api")).pid)
        await world.settle()
        times = [await measure(world.http, server, path) for path in addresses()]
    print(f"{len(times)} addresses; the slowest took {max(times):.0f} ms")
    return int(max(times) > TARGET_MS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(main(Path(scratch))))
