"""The coding CLIs: a module here for each name in the policy's `RuntimeName`."""

from collections.abc import Sequence
from importlib import import_module
from typing import cast, get_args

from gugabobo.config.policy.agents import RuntimeName
from gugabobo.errors import Refusal
from gugabobo.llm import Endpoint
from gugabobo.sandbox.runtimes.base import AgentRequest, AgentResult, Ending, Runtime

__all__ = ["RUNTIMES", "AgentRequest", "AgentResult", "Ending", "providers_of", "runtime_for"]

RUNTIMES: dict[str, Runtime] = {
    name: cast(Runtime, import_module(f"{__name__}.{name}")) for name in get_args(RuntimeName)
}


def providers_of(name: str) -> Sequence[str]:
    """A stored task may name one that has since been taken out."""
    if name not in RUNTIMES:
        raise Refusal("sandbox.unknown_runtime", runtime=name, known=", ".join(RUNTIMES))
    return RUNTIMES[name].PROVIDERS


def runtime_for(endpoint: Endpoint, wanted: str | None) -> str:
    """The one that is wanted or else the first, which can use the endpoint's provider."""
    for name in [wanted] if wanted else RUNTIMES:
        if endpoint.provider in providers_of(name):
            return name
    key = "sandbox.wrong_model" if wanted else "sandbox.no_runtime"
    raise Refusal(key, runtime=wanted, model=endpoint.model)
