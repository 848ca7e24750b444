"""What goes wrong: processes die or freeze, and services drop, stall, limit and babble."""

import asyncio
import signal
from collections import Counter

LEASE_SECONDS = 6
GARBAGE = {"status": 200, "body": b"<html>\xff Welcome to the hotel's network"}
BREAKS = {
    "dropped before": {"drop": "before"},
    "dropped after": {"drop": "after"},
    "stalled": {"stall": 2},
    "server error": {"status": 502},
    "garbage": GARBAGE,
}
SLOW_DOWN = {
    "ok": False,
    "error_code": 429,
    "description": "Too Many Requests: retry after 1",
    "parameters": {"retry_after": 1},
}
RATE_LIMIT = {"status": 429, "json": SLOW_DOWN, "headers": {"Retry-After": "1"}}
TARGETS = {
    "telegram": ("/sendMessage", "/sendMessage", "/getUpdates"),
    "qq": ("/send_",),
    "models": ("/moonshot/", "/anthropic/"),
    "github": ("^GET", "^GET", "^POST .*/reviews", "^POST .*/pulls$", "^PUT", r"\.git/"),
}


def hurry():
    """In each process: two long waits, which have no setting, are cut to seconds."""
    from gugabobo.jobs import leases
    from gugabobo.tasks.fix import wiring

    leases.LONGEST_BACKOFF_SECONDS, wiring.SWEEP_SECONDS = 2, 10


class Chaos:
    """Keeps a `serve` and a `worker` going, as a service manager would."""

    def __init__(self, world, random):
        self.world, self.random = world, random
        self.counts = Counter()
        self.running = {}
        self.surprises = []
        self._thaws = []

    async def start(self):
        lease = {"execution_lease_seconds": LEASE_SECONDS, "execution_heartbeat_seconds": 1}
        self.running["serve"] = await self.world.start(prelude=hurry, **lease)
        await self._spawn("worker")

    async def _spawn(self, command):
        self.running[command] = await self.world.spawn(command, prelude=hurry)

    async def revive(self):
        """A process that ends by itself is a finding, and the run goes on."""
        for command, process in list(self.running.items()):
            if process.code is not None and self.running.get(command) is process:
                self.surprises.append(f"{command} ended by itself: {process.output[-600:]}")
                await self._spawn(command)

    async def kill(self):
        await asyncio.sleep(self.random.uniform(0, 0.3))
        command = self.random.choice(("serve", "worker"))
        await self.running.pop(command).kill()
        self.counts["kills"] += 1
        await self._spawn(command)

    def freeze(self):
        process = self.running[self.random.choice(("serve", "worker"))]
        process.signal(signal.SIGSTOP)
        seconds = self.random.uniform(0.1, 1.5) * LEASE_SECONDS
        self._thaws.append(
            asyncio.get_running_loop().call_later(seconds, process.signal, signal.SIGCONT)
        )
        self.counts["freezes"] += 1

    def break_a_request(self):
        service, pattern = self.random.choice([(s, p) for s in TARGETS for p in TARGETS[s]])
        fake = getattr(self.world, service)
        ways = [*BREAKS.values(), *([] if service == "qq" else [RATE_LIMIT])]
        how = self.random.choice(ways)
        # Faults that wait for a rare request would otherwise pile up into a lasting outage.
        if sum(fault.pattern == pattern and fault.times > 0 for fault in fake.faults) < 2:
            fake.fail(pattern, **how)

    def calm(self):
        for fake in self.world.fakes:
            self.counts["broken requests"] += sum(fault.times == 0 for fault in fake.faults)
            fake.faults.clear()
        for thaw in self._thaws:
            thaw.cancel()
        for process in self.running.values():
            process.signal(signal.SIGCONT)
