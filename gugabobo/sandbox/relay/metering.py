"""The tokens of one call, read from its answer as it passes, in any of the three protocols."""

import json
from typing import Any

from gugabobo.llm import Usage, estimate_tokens

# An event's wrapping is far longer than its text; this errs towards counting too much.
_CHARACTERS_A_TOKEN = 20


class Tally:
    def __init__(self, model: str, request: str) -> None:
        self._model = model
        self._request = request
        self._counts: dict[str, Any] = {}
        self._since_counted = 0

    def see(self, text: str) -> None:
        """A line of a stream, or a whole answer."""
        self._since_counted += len(text)
        if '"usage"' not in text:
            return
        try:
            event = json.loads(text.removeprefix("data:"))
        except ValueError:
            return
        match event:
            case (
                {"usage": dict(counts)}
                | {"message": {"usage": dict(counts)}}
                | {"response": {"usage": dict(counts)}}
            ):
                self._counts |= {name: count for name, count in counts.items() if count}
                self._since_counted = 0

    def usage(self, *, whole: bool) -> Usage:
        """What a broken answer never reported is estimated, because the provider still bills it."""
        from gugabobo.llm.prices import priced

        count = self._counts.get
        read, written = count("cache_read_input_tokens", 0), count("cache_creation_input_tokens", 0)
        # Anthropic counts cached tokens apart from the input; OpenAI counts them within it.
        given = count("input_tokens", count("prompt_tokens", 0)) + read + written
        details = count("input_tokens_details", count("prompt_tokens_details", {}))
        made = count("output_tokens", count("completion_tokens", 0))
        if not whole or not made:
            made += self._since_counted // _CHARACTERS_A_TOKEN
        read += details.get("cached_tokens") or 0
        written += details.get("cache_write_tokens") or 0
        return priced(self._model, given or estimate_tokens(self._request), made, read, written)
