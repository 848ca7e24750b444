"""Running programs while the fakes go on answering."""

import asyncio
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


async def run(*command, ok=True, **how):
    words = list(map(str, command))
    done = await asyncio.to_thread(subprocess.run, words, capture_output=True, text=True, **how)
    assert ok is None or (done.returncode == 0) == ok, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


def source_files():
    """What a release is made of, as it is in the checkout now."""
    tops = ("gugabobo", "adapters", "runner-image")
    found = [path for top in tops for path in (CHECKOUT / top).rglob("*")]
    found += [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("LICENSE*"), CHECKOUT / "pyproject.toml"]
    return {
        str(path.relative_to(CHECKOUT)): path.read_bytes()
        for path in found
        if path.is_file() and "__pycache__" not in path.parts
    }
