"""Lists go newest first, by key: a page costs the same however deep it lies."""

from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request, Response
from sqlalchemy import Select, select
from sqlalchemy.orm import InstrumentedAttribute

from gugabobo.chat.memory.tables import Conversation
from gugabobo.db import Stamped, Tx

LARGEST_KEY = 2**63 - 1
Limit = Annotated[int, Query(ge=1, le=500)]
Numbered = TypeVar("Numbered", bound=Stamped)


class _Pages:
    def __init__(self, request: Request, response: Response, limit: int) -> None:
        self._request, self._response, self._limit = request, response, limit
        self.next: str | None = None

    def _take(self, tx: Tx, query: Select[Any], most: int) -> tuple[list[Any], bool]:
        rows = list(tx.scalars(query.limit(most + 1)))
        return rows[:most], len(rows) > most

    def _continue_at(self, **cursor: object) -> None:
        url = self._request.url.include_query_params(**cursor)
        self.next = f"{url.path}?{url.query}"
        self._response.headers["Link"] = f'<{self.next}>; rel="next"'


class _ByKey(_Pages):
    def __init__(
        self,
        request: Request,
        response: Response,
        limit: Limit = 50,
        before: Annotated[
            int | None, Query(ge=0, le=LARGEST_KEY, description="From the `Link` header.")
        ] = None,
    ) -> None:
        super().__init__(request, response, limit)
        self._before = before

    def rows(self, tx: Tx, query: Select[Any], key: InstrumentedAttribute[int]) -> list[Any]:
        if self._before is not None:
            query = query.where(key < self._before)
        rows, more = self._take(tx, query.order_by(key.desc()), self._limit)
        if more:
            self._continue_at(before=getattr(rows[-1], key.key))
        return rows

    def newest(self, tx: Tx, table: type[Numbered], *only: Any, **equal: object) -> list[Numbered]:
        """A filter that is empty is left out."""
        given = {name: value for name, value in equal.items() if value}
        return self.rows(tx, select(table).where(*only).filter_by(**given), table.id)


class _ByActivity(_Pages):
    def __init__(
        self,
        request: Request,
        response: Response,
        limit: Limit = 50,
        before: Annotated[
            float | None, Query(ge=0, le=2**34, description="From the `Link` header.")
        ] = None,
        before_id: str = "",
    ) -> None:
        super().__init__(request, response, limit)
        self._before, self._before_id = before, before_id

    def rows(self, tx: Tx, query: Select[Any], most: int = 0) -> list[Conversation]:
        moment, name = Conversation.updated_at, Conversation.id
        if self._before is not None:
            at = datetime.fromtimestamp(self._before, UTC)
            query = query.where(moment <= at, (moment < at) | (name < self._before_id))
        rows, more = self._take(tx, query.order_by(moment.desc(), name.desc()), most or self._limit)
        if more:
            self._continue_at(before=rows[-1].updated_at.timestamp(), before_id=rows[-1].id)
        return rows


Paging = Annotated[_ByKey, Depends(_ByKey)]
ActivityPaging = Annotated[_ByActivity, Depends(_ByActivity)]
