"""The model providers: chat completions, Anthropic messages and OpenAI responses, one script."""

from tests.fakes.models.script import Call, Reply, Turn
from tests.fakes.models.server import FakeModels

__all__ = ["Call", "FakeModels", "Reply", "Turn"]
