"""How much of a real diff reaches the model, in how many prompt bytes, beside PR-Agent.

    python -m benchmarks.review.coverage SCRATCH_FOLDER [PACKAGE ...]

Run it on Python 3.12 or later. Downloads and PR-Agent's environment are kept in the scratch folder.
Both tools talk to one scripted model that finds nothing, so this says nothing about quality.
"""

import asyncio
import json
import re
import resource
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.review import checkouts, peer, releases
from tests.world import World
from tests.world.processes import EXECUTABLE

NOTHING_FOUND = {"summary": "A new release.", "findings": []}
CHANGED_ROW = re.compile(r"(?m)^(?:\d+ )?([+-])(.*)")
CPU_RUNS = 3


class Bench:
    def __init__(self, world, peer_home):
        self.world = world
        self.peer_home = peer_home
        world.configure(claude_auth_token=None, deepseek_api_key=None, daily_budget_usd=1000)
        world.models.on("", peer.ANSWER)
        world.models.on(lambda call: '"summary"' in call.system, NOTHING_FOUND)

    async def run(self, command, folder, environment):
        """The model calls that a command made, and the CPU seconds that it took."""
        calls = self.world.models.calls
        calls.clear()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=self.world.env | environment, **pipes
        )
        output, _ = await process.communicate()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if process.returncode or not calls:
            sys.exit(f"{command} failed:\n{output.decode()[-3000:]}")
        return list(calls), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    async def ours(self, *arguments, folder=None):
        return await self.run([EXECUTABLE, "review", *arguments], folder or self.world.home, {})

    async def theirs(self, folder, **more):
        settings = self.world.settings
        key = settings.openai_api_key.get_secret_value()
        environment = peer.environment(self.peer_home, settings.openai_base_url, key) | more
        result = await self.run(peer.command(self.peer_home), folder, environment)
        (folder / "review.md").unlink(missing_ok=True)
        return result


def size(calls):
    """Every message, and the tools' definitions."""
    tools = (json.dumps(call.body["tools"]) for call in calls if call.body.get("tools"))
    return sum(len(text.encode()) for text in (*(call.text for call in calls), *tools))


def covered(calls, wanted):
    rows = (match for call in calls for match in CHANGED_ROW.findall(call.prompt))
    seen = Counter(sign + text.strip() for sign, text in rows)
    return f"{(wanted & seen).total():,} of {wanted.total():,}"


async def compare(bench, scratch, release):
    before = releases.files(scratch, release.package, release.old)
    after = releases.files(scratch, release.package, release.new)
    folder = checkouts.make(bench.world.root / release.package, before, after, "Release")
    wanted = releases.changed_source_lines(folder)
    changes = dict.fromkeys(before.keys() - after.keys()) | after
    pr = bench.world.github.repository(release.package, before).open_pr(changes, "Release")

    ours, _ = await bench.ours("pr", pr.reference)
    default, _ = await bench.theirs(folder)
    whole, _ = await bench.theirs(folder, **peer.EVERYTHING)
    print(f"{release}: {len(pr.changed_paths)} files")
    for name, calls in (("gugabobo", ours), ("PR-Agent", default), ("PR-Agent, chunked", whole)):
        print(f"  {name:18} {covered(calls, wanted):>18} lines {size(calls):>10,} bytes")
    print(f"  first pass: {size(ours) / size(whole):.2f}× the bytes of PR-Agent, chunked")

    if release == releases.RELEASES[0]:
        our_cpu, their_cpu = [], []
        for _ in range(CPU_RUNS):
            our_cpu.append((await bench.ours("local", "main", folder=folder))[1])
            their_cpu.append((await bench.theirs(folder))[1])
        medians = map(statistics.median, (our_cpu, their_cpu))
        print("  CPU: `review local` {:.1f} s, PR-Agent {:.1f} s".format(*medians))

    edited = after[release.edited] + b"FOLLOW_UP = True\n"
    pr.push({release.edited: edited})
    (folder / release.edited).write_bytes(edited)
    checkouts.commit(folder, "One more line")
    ours, _ = await bench.ours("pr", pr.reference)
    theirs, _ = await bench.theirs(folder)
    if not any("+FOLLOW_UP = True" in call.prompt for call in ours):
        sys.exit("The follow-up's line did not reach the model")
    share = size(ours) / size(theirs)
    print(f"  one more line: {size(ours):,} bytes, PR-Agent {size(theirs):,} ({share:.1%})")
    shutil.rmtree(folder)


async def main(scratch, packages):
    peer_home = peer.install(scratch)
    with tempfile.TemporaryDirectory(dir=scratch) as root:
        async with World(Path(root)) as world:
            bench = Bench(world, peer_home)
            for release in releases.RELEASES:
                if release.package in packages or not packages:
                    await compare(bench, scratch, release)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    asyncio.run(main(Path(sys.argv[1]).absolute(), sys.argv[2:]))
