"""The API and the dashboard. The gateway builds them on first use."""

from importlib.metadata import version

from fastapi import FastAPI, Security
from fastapi.security import APIKeyHeader, HTTPBearer
from starlette.middleware.gzip import GZipMiddleware

from gugabobo.services import Services
from gugabobo.web import failures
from gugabobo.web.api import (
    conversations,
    executions,
    improvements,
    memories,
    operations,
    outgoing,
    people,
    pulls,
)
from gugabobo.web.api import work as work_api
from gugabobo.web.credentials import TOKEN_HEADER, Guesses
from gugabobo.web.dashboard import approvals, chat, entrance, home, system, work
from gugabobo.web.guard import Guard

API = (
    pulls,
    improvements,
    work_api,
    executions,
    conversations,
    memories,
    people,
    outgoing,
    operations,
)
PAGES = (entrance, home, approvals, work, chat, system)
DESCRIPTION = """\
Every route needs the admin token. Lists are newest first, and a `Link` header leads to the next
page. Long work answers 202 with a `job_id`, to follow at `/executions/{id}`."""


def create(services: Services) -> FastAPI:
    application = FastAPI(
        title="gugabobo",
        version=version("gugabobo"),
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        exception_handlers=dict.fromkeys(failures.EXPECTED, failures.answer),
    )
    application.state.services, application.state.guesses = services, Guesses()
    application.add_middleware(Guard)
    application.add_middleware(GZipMiddleware, compresslevel=3)
    # These only describe the credentials. The guard checks them.
    schemes = (HTTPBearer(auto_error=False), APIKeyHeader(name=TOKEN_HEADER, auto_error=False))
    for module in API:
        application.include_router(
            module.router,
            dependencies=[Security(scheme) for scheme in schemes],
            responses={code: {"model": failures.Problem} for code in ("4XX", 502, 503)},
        )
    for module in PAGES:
        application.include_router(module.router, include_in_schema=False)
    return application
