"""The coding CLIs. Each is one module here, under the name that a policy gives it."""

from importlib import import_module
from typing import cast, get_args

from gugabobo.config.policy.agents import RuntimeName
from gugabobo.errors import Refusal
from gugabobo.llm import Endpoint
from gugabobo.sandbox.runtimes.base import AgentRequest, AgentResult, Ending, Runtime

__all__ = ["RUNTIMES", "AgentRequest", "AgentResult", "Ending", "default_runtime"]

_OF_THE_CODE_CHAIN = ("claude", "codex", "deepseek")
RUNTIMES = {
    name: cast(Runtime, import_module(f"{__name__}.{name}"))
    for name in (*_OF_THE_CODE_CHAIN, *get_args(RuntimeName))
}


def default_runtime(endpoint: Endpoint) -> str:
    """The first that can use the endpoint's provider."""
    for name, runtime in RUNTIMES.items():
        if endpoint.provider in runtime.PROVIDERS:
            return name
    raise Refusal("sandbox.no_runtime", model=endpoint.model)
