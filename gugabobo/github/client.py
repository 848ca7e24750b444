"""The way in: who the bot is, and which repositories it can see."""

import asyncio
from urllib.parse import quote

from gugabobo.config import Settings
from gugabobo.github.auth import web_host
from gugabobo.github.checks import CheckVerbs
from gugabobo.github.contents import ContentVerbs
from gugabobo.github.issues import IssueVerbs
from gugabobo.github.merging import MergeVerbs
from gugabobo.github.models import Identity, Repository
from gugabobo.github.projects import Project
from gugabobo.github.pulls import PullVerbs
from gugabobo.github.reviews import ReviewVerbs


class Repo(ContentVerbs, IssueVerbs, PullVerbs, ReviewVerbs, CheckVerbs, MergeVerbs):
    """The verbs on one repository. Text is posted as given: see `text.defuse` and `text.fit`."""


class GitHub:
    def __init__(self, settings: Settings) -> None:
        from gugabobo.github.transport import Transport

        self._settings = settings
        self._api = Transport(settings)
        self._identity: Identity | None = None
        self._identifying = asyncio.Lock()

    async def aclose(self) -> None:
        await self._api.aclose()

    def repo(self, full_name: str) -> Repo:
        return Repo(self._api, full_name)

    def project(self, owner: str, number: int, field: str = "Status") -> Project:
        return Project(self._api, owner, number, field)

    async def token(self) -> str:
        """For git, as the password of `x-access-token`. Ask again before each clone or push."""
        if self._settings.github_auth == "app":
            # Git cannot ask for another, so a token that died before its time is replaced here.
            await self._api.read("/installation/repositories", {"per_page": 1})
        return await self._api.credentials.token()

    async def identity(self) -> Identity:
        async with self._identifying:
            self._identity = self._identity or await self._identify()
            return self._identity

    async def scopes(self) -> set[str] | None:
        """Only a classic token has them."""
        if self._settings.github_auth == "app":
            return None
        listed = (await self._api.send("GET", "/user")).headers.get("x-oauth-scopes")
        return None if listed is None else set(listed.replace(",", " ").split())

    async def repositories(self, owner: str) -> list[Repository]:
        """Those of an organisation or a user that the token can see, archived ones too, by name."""
        if self._settings.github_auth == "app":
            items = await self._api.pages("/installation/repositories", key="repositories")
        elif (await self._api.get(f"/users/{quote(owner, safe='')}"))["type"] == "Organization":
            items = await self._api.pages(f"/orgs/{owner}/repos", {"sort": "full_name"})
        else:
            # The first list has only public repositories, the second only those we are part of.
            items = await self._api.pages(f"/users/{owner}/repos")
            items += await self._api.pages("/user/repos", {"visibility": "private"})
        found = {item["id"]: Repository.model_validate(item) for item in items}
        prefix = f"{owner.casefold()}/"
        owned = [repo for repo in found.values() if repo.full_name.casefold().startswith(prefix)]
        return sorted(owned, key=lambda repo: repo.name.casefold())

    async def _identify(self) -> Identity:
        settings = self._settings
        if settings.github_auth == "app":
            app = await self._api.credentials.as_app("GET", "/app")
            user = await self._api.get(f"/users/{quote(app['slug'] + '[bot]')}")
        else:
            user = await self._api.get("/user")
        address = f"{user['id']}+{user['login']}@users.noreply.{web_host(settings.github_api_url)}"
        return Identity(
            login=user["login"],
            id=user["id"],
            name=settings.git_author_name or user.get("name") or user["login"],
            email=settings.git_author_email or address,
        )
