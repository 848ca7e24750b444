"""The models, the chat platforms and Grafana, each proved by a real call."""

import asyncio
from collections.abc import AsyncIterator

from gugabobo import llm
from gugabobo.errors import Later, Refusal, cause_of
from gugabobo.messaging import Finding
from gugabobo.services import Services


class _Unmetered:
    """Recording a few tokens would be a write."""

    async def admit(self) -> None:
        pass

    async def record(self, usage: llm.Usage) -> None:
        pass


async def probe(services: Services, endpoint: llm.Endpoint) -> Finding:
    text = services.text
    try:
        await llm.ask([endpoint], str, instructions="Say OK.", prompt="ping", meter=_Unmetered())
    except (Refusal, Later, llm.ModelError) as error:
        cause = cause_of(error, text)
        problem = text("doctor.model_failed", model=endpoint.model, cause=services.redact(cause))
        return Finding(False, problem, text("doctor.models_remedy"))
    return Finding(True, text("doctor.model", model=endpoint.model))


async def models(services: Services) -> AsyncIterator[Finding]:
    settings, text = services.settings, services.text
    endpoints = []
    try:
        endpoints.append(llm.chat_endpoint(settings))
    except Refusal as refusal:
        yield Finding(False, refusal.render(text), text("doctor.models_remedy"))
    try:
        endpoints += llm.code_chain(settings)
    except Refusal as refusal:
        if settings.github_configured:
            yield Finding(False, refusal.render(text), text("doctor.models_remedy"))
    for finding in await asyncio.gather(*(probe(services, one) for one in endpoints)):
        yield finding


async def channel(name: str, services: Services) -> AsyncIterator[Finding]:
    if name in services.channels:
        for finding in await services.channels[name].diagnose():
            yield finding


async def grafana(services: Services) -> AsyncIterator[Finding]:
    if services.settings.grafana_url:
        from gugabobo.tasks.projects.sources.grafana_api import alerts

        yield Finding(True, services.text("doctor.grafana", count=len(await alerts(services))))
