"""Pydantic AI over in-process LiteLLM.

Importing this package is cheap. The modules that import those libraries (`bridge`, `wire`,
`calling`, `media`, `prices`, `structured`) are imported only after `await load()`.
"""

from gugabobo.llm.chain import Answer, ask, first_in_time
from gugabobo.llm.endpoints import Endpoint, chat_endpoint, code_chain
from gugabobo.llm.failures import ModelError, ModelRefusal, ModelTimeout
from gugabobo.llm.loading import load, preload
from gugabobo.llm.usage import Meter, Usage, estimate_tokens

__all__ = [
    "Answer",
    "Endpoint",
    "Meter",
    "ModelError",
    "ModelRefusal",
    "ModelTimeout",
    "Usage",
    "ask",
    "chat_endpoint",
    "code_chain",
    "estimate_tokens",
    "first_in_time",
    "load",
    "preload",
]
