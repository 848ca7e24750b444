"""A worker process that kills or freezes itself in the middle of a job."""

import asyncio
import os
import signal
import sys

from gugabobo.config import Settings
from gugabobo.db import Database
from gugabobo.jobs.tables import Switch
from gugabobo.jobs.worker import Worker


async def main(url, folder, signal_name, lease):
    db = Database(url)

    async def handle(job):
        # Frozen inside a write, it would hold the writers' lock, which is another story.
        db._writer.submit(os.kill, os.getpid(), getattr(signal, signal_name)).result()
        outcome = "refused"
        try:
            await job.commit(lambda tx: tx.add(Switch(name="theirs")))
            outcome = "committed"
        finally:
            print(outcome, flush=True)

    seconds = {"execution_lease_seconds": lease, "execution_heartbeat_seconds": float(lease) * 0.9}
    settings = Settings(data_dir=folder, **seconds)
    async with Worker(db, settings, {"work": handle}, {"q": 1}, redact=str):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
