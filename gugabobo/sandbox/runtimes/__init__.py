"""The coding CLIs: a module here for each name in the policy's `RuntimeName`."""

from importlib import import_module
from typing import cast, get_args

from gugabobo.config.policy.agents import RuntimeName
from gugabobo.errors import Refusal
from gugabobo.llm import Endpoint
from gugabobo.sandbox.runtimes.base import AgentRequest, AgentResult, Ending, Runtime

__all__ = ["RUNTIMES", "AgentRequest", "AgentResult", "Ending", "default_runtime"]

RUNTIMES: dict[str, Runtime] = {
    name: cast(Runtime, import_module(f"{__name__}.{name}")) for name in get_args(RuntimeName)
}


def default_runtime(endpoint: Endpoint) -> str:
    """The first that can use the endpoint's provider."""
    for name, runtime in RUNTIMES.items():
        if endpoint.provider in runtime.PROVIDERS:
            return name
    raise Refusal("sandbox.no_runtime", model=endpoint.model)
