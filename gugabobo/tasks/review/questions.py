"""One review's calls to the code chain. Each answer is kept, so that a retry never pays twice."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel

from gugabobo import llm
from gugabobo.config.redaction import throughout
from gugabobo.db import Json
from gugabobo.plumbing import sha256_of
from gugabobo.tasks.review import tools
from gugabobo.tasks.review.source import Source

T = TypeVar("T", bound=BaseModel)
SIDE_BY_SIDE = 4


@dataclass
class Questions:
    chain: Sequence[llm.Endpoint]
    meter: llm.Meter
    source: Source
    redact: Callable[[str], str]
    answers: dict[str, Json] = field(default_factory=dict)
    """What an earlier attempt was told."""
    keep: Callable[[str, Json], Awaitable[None]] | None = None
    models: set[str] = field(default_factory=set)
    _room: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(SIDE_BY_SIDE))

    async def ask(
        self, output: type[T], instructions: str, prompt: str, *, about: str, look: bool = True
    ) -> T:
        """`about` is the part of the prompt that makes it the same question on a retry."""
        key = sha256_of(f"{output.__name__}{about}")
        if key not in self.answers:
            lookups = tools.Lookups(self.source, self.redact)
            async with self._room:
                answer = await llm.ask(
                    self.chain,
                    output,
                    instructions=self.redact(instructions),
                    prompt=await asyncio.to_thread(self.redact, prompt),
                    meter=self.meter,
                    tools=(lookups.read_file, lookups.search) if look else (),
                    most_requests=tools.MOST_USES + 3,
                )
            safe = throughout(self.redact, answer.output.model_dump(mode="json"))
            self.answers[key] = {"model": answer.endpoint.model, "output": safe}
            if self.keep:
                await self.keep(key, self.answers[key])
        self.models.add(self.answers[key]["model"])
        return output.model_validate(self.answers[key]["output"])
