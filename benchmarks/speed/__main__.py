"""The bot beside AstrBot and nanobot, and under strain. docs/performance.md has the results.

python -m benchmarks.speed [--scratch FOLDER] [PART ...]
"""

import argparse
import asyncio
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import environments, peers, strain, table, wide

ALONE = {
    "cli": wide.command_line,
    "burst": strain.burst,
    "past": strain.past,
    "maintenance": strain.maintenance,
    "memory": strain.memory,
}
PARTS = {"peers": peers.run, **ALONE, "wide": wide.run}


async def measure(scratch, names):
    began = time.monotonic()
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    print(f"Load average before: {os.getloadavg()[0]:.1f}")
    first_alone = next((name for name in names if name in ALONE), None)
    # Not in /tmp, which may be in memory, where a flush to disk costs nothing.
    with tempfile.TemporaryDirectory(dir=scratch) as root:
        for name in names:
            if name == first_alone:
                table.heading("Measure", "Base", "Measured", "Result", "Goal")
            await PARTS[name](scratch, Path(root))
    print(f"\n{time.monotonic() - began:.0f} s. Load average after: {os.getloadavg()[1]:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all unless told")
    cache = Path.home() / ".cache" / "gugabobo-bench"
    parser.add_argument("--scratch", type=Path, default=cache, help="keeps the environments")
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    scratch = given.scratch.absolute()
    if given.offline:
        return asyncio.run(measure(scratch, [x for x in PARTS if x in (given.parts or PARTS)]))
    scratch.mkdir(parents=True, exist_ok=True)
    environments.prepare(scratch)
    again = ["-m", __package__, "--offline", "--scratch", str(scratch), *given.parts]
    return sys.exit(environments.run_offline(scratch, again))


main()
