"""Ranking memories by meaning, with Vexor. Whatever goes wrong, the order given stands."""

import asyncio
import logging
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from gugabobo import llm
from gugabobo.chat.memory.memories import Known
from gugabobo.chat.memory.ranking import LONGEST_QUERY
from gugabobo.config import Settings
from gugabobo.services import Services
from gugabobo.spend import BudgetSpent, Charge, Spending

log = logging.getLogger(__name__)
REST_SECONDS = 60
"""After a failure, turns do not wait for Vexor again until this much later."""


def _ask(settings: Settings, candidates: list[Known], text: str) -> list[Known]:
    import vexor

    with tempfile.TemporaryDirectory(prefix="gugabobo-vexor-") as folder:
        for number, memory in enumerate(candidates):
            Path(folder, f"{number}.txt").write_text(memory.content, "utf-8")
        index = vexor.index_in_memory(
            folder,
            mode="full",
            provider=settings.vexor_provider,
            model=settings.vexor_model,
            base_url=settings.vexor_base_url or None,
            api_key=settings.vexor_api_key.get_secret_value() or None,
            respect_gitignore=False,
            use_config=False,
            no_cache=True,
        )
        results = index.search(text, top=len(index.paths)).results
    return [candidates[int(result.path.stem)] for result in results]


@dataclass
class Vexor:
    _services: Services
    _resting_until: float = 0
    # Vexor cannot be interrupted, so a call that hangs must not hold a thread that others need.
    _threads: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(4, "vexor"))

    async def rank(self, known: list[Known], text: str, *, guest: bool) -> list[Known]:
        settings = self._services.settings
        configured = settings.vexor_api_key or settings.vexor_provider == "local"
        wanted = settings.vexor_memory_enabled and known and text.strip()
        if not (wanted and configured) or time.monotonic() < self._resting_until:
            return known
        try:
            candidates = known[: settings.vexor_memory_candidates]
            ranked = await self._metered(settings, candidates, text[-LONGEST_QUERY:], guest)
        except BudgetSpent:
            return known
        except Exception as error:
            log.warning("Vexor is unavailable, so memories are ranked by words: %r", error)
            self._resting_until = time.monotonic() + REST_SECONDS
            return known
        return list(dict.fromkeys([*ranked, *known]))

    async def _metered(
        self, settings: Settings, candidates: list[Known], text: str, guest: bool
    ) -> list[Known]:
        meter = Spending(self._services.db, settings, Charge("embedding", guest=guest))
        await meter.admit()
        await llm.load()
        from gugabobo.llm.prices import priced

        loop = asyncio.get_running_loop()
        async with asyncio.timeout(settings.vexor_timeout_seconds):
            ranked = await loop.run_in_executor(self._threads, _ask, settings, candidates, text)
        if settings.vexor_provider != "local":
            # Vexor does not pass on the service's count.
            tokens = llm.estimate_tokens(text + "".join(memory.content for memory in candidates))
            await meter.record(
                priced(f"{settings.vexor_provider}/{settings.vexor_model}", tokens, 0)
            )
        return ranked

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
