"""What the groups of verbs on a repository share."""

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

from gugabobo.errors import Refusal
from gugabobo.github.errors import Missing
from gugabobo.github.models import GHOST, Model

if TYPE_CHECKING:
    from gugabobo.github.transport import Query, Transport

M = TypeVar("M", bound=Model)


class Verbs:
    def __init__(self, api: "Transport", full_name: str) -> None:
        if not re.fullmatch(r"[\w-]+/[\w.-]+", full_name, re.ASCII):
            raise Refusal("github.bad_name", name=full_name)
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self._api = api
        self._root = f"/repos/{full_name}"

    async def _one(self, model: type[M], path: str) -> M:
        return model.model_validate(await self._api.get(self._root + path))

    async def _numbered(self, model: type[M], path: str, number: int, if_missing: str) -> M:
        """People mistype numbers, so the refusal names the item and not the request."""
        try:
            return await self._one(model, f"{path}/{number}")
        except Missing as missing:
            missing.key = if_missing
            missing.values["name"] = f"{self.full_name}#{number}"
            raise

    async def _all(
        self,
        model: type[M],
        path: str,
        query: "Query | None" = None,
        *,
        key: str = "",
        limit: int | None = None,
    ) -> list[M]:
        items = await self._api.pages(self._root + path, query, key=key, limit=limit)
        return [model.model_validate(item) for item in items]

    async def _write(self, method: str, path: str, **fields: object) -> Any:
        body = {name: value for name, value in fields.items() if value is not None}
        return await self._api.write(method, self._root + path, body or None)


def timestamp(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def rest_login(actor: dict[str, str] | None) -> str:
    """GraphQL leaves off the `[bot]` that REST puts after an App's login."""
    if not actor:
        return GHOST
    is_app = actor.get("__typename") == "Bot"
    return actor["login"].removesuffix("[bot]") + "[bot]" if is_app else actor["login"]
