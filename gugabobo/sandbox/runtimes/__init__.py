"""The coding CLIs. Each is one module here, under the name that a policy gives it."""

from gugabobo.errors import Refusal
from gugabobo.llm import Endpoint
from gugabobo.sandbox.runtimes import claude, codex, command, deepseek, opencode
from gugabobo.sandbox.runtimes.base import AgentRequest, AgentResult, Ending, Runtime

__all__ = ["RUNTIMES", "AgentRequest", "AgentResult", "Ending", "default_runtime"]

RUNTIMES: dict[str, Runtime] = {
    "claude": claude,
    "codex": codex,
    "deepseek": deepseek,
    "opencode": opencode,
    "command": command,
}


def default_runtime(endpoint: Endpoint) -> str:
    """The first that can use the endpoint's provider."""
    for name, runtime in RUNTIMES.items():
        if endpoint.provider in runtime.PROVIDERS:
            return name
    raise Refusal("sandbox.no_runtime", model=endpoint.model)
