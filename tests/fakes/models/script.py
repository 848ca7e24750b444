"""A request and an answer as a test sees them, whichever protocol carried them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Turn:
    role: str
    text: str


@dataclass
class Call:
    model: str
    system: str
    turns: list[Turn]
    """Roles are user, assistant and tool."""
    tools: list[str]
    body: dict
    key: str = ""

    @property
    def prompt(self):
        """The latest user text."""
        return next(turn.text for turn in reversed(self.turns) if turn.role == "user")

    @property
    def text(self):
        """All that the model can read."""
        return "\n".join([self.system, *(turn.text for turn in self.turns)])

    @property
    def results(self):
        """What tools have returned since the model last gave a final answer."""
        found = []
        for turn in self.turns:
            if turn.role == "tool":
                found.append(turn.text)
            elif turn.role == "assistant" and turn.text:
                found = []
        return found


@dataclass
class Reply:
    text: str = ""
    tools: list[tuple[str, dict]] = field(default_factory=list)
    thinking: str = ""
    delay: float = 0
    trickle: float = 0
    """Seconds of keep-alive blank lines before the answer."""
    held_until: Callable[[], object] | None = None
    """A stream keeps back its last event until this is true."""
    finish: str = ""
    """Why it ended early, in the provider's word."""
    status: int = 200
    tokens: tuple[int, int] | None = None

    @classmethod
    def of(cls, answer):
        if isinstance(answer, cls):
            return answer
        return cls(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))

    @classmethod
    def tool(cls, name, /, **arguments):
        return cls(tools=[(name, arguments)])


class Rejected(Exception):
    """The provider would answer 400."""


def text_of(content):
    if isinstance(content, str) or content is None:
        return content or ""
    return "\n".join(block.get("text", "") for block in content if "text" in block)


def pieces(text, count=4):
    size = max(1, -(-len(text) // count))
    return [text[start : start + size] for start in range(0, len(text), size)]
