"""One request of an owner, as every route sees it."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from gugabobo.config import Settings
from gugabobo.db import Database
from gugabobo.locales import Catalog
from gugabobo.people import Actor
from gugabobo.services import Services

LANGUAGE_COOKIE = "gugabobo_language"


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


def text_for(request: Request) -> Catalog:
    """In the language that this browser has chosen, or else the bot's."""
    chosen = {"zh": Catalog("zh"), "en": Catalog("en")}
    return chosen.get(request.cookies.get(LANGUAGE_COOKIE, "")) or services_of(request).text


@dataclass(frozen=True)
class _Visit:
    request: Request
    services: Services
    db: Database
    settings: Settings
    text: Catalog
    actor: Actor


async def _visit(request: Request) -> _Visit:
    services = services_of(request)
    return _Visit(
        request, services, services.db, services.settings, text_for(request), request.state.actor
    )


Visit = Annotated[_Visit, Depends(_visit)]
