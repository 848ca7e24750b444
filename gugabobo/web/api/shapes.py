"""What requests and answers look like."""

from functools import cache
from typing import Annotated, Any, Literal, get_args, get_type_hints

from fastapi import Path, Query
from pydantic import BaseModel, ConfigDict, create_model, model_validator

from gugabobo.db import Base
from gugabobo.web.paging import LARGEST_KEY

Id = Annotated[int, Path(ge=0, le=LARGEST_KEY)]
Words = Annotated[str, Query(max_length=2000)]


@cache
def shape(table: type[Base], *without: str) -> Any:
    """A table's row as the API gives it, so that no list of columns is kept twice."""
    hints = get_type_hints(table)
    fields: dict[str, Any] = {
        column.key: (get_args(hints[column.key])[0], ...)
        for column in table.__table__.columns
        if column.key not in without
    }
    return create_model(table.__name__, __config__=ConfigDict(from_attributes=True), **fields)


def extended(name: str, base: Any, **more: Any) -> Any:
    fields: dict[str, Any] = {key: (kind, ...) for key, kind in more.items()}
    return create_model(name, __base__=base, **fields)


def many(model: Any) -> Any:
    return list[model]


class Body(BaseModel):
    model_config = ConfigDict(str_max_length=200_000, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _settle_phrase(cls, given: Any) -> Any:
        """A missing one is a wrong one, so that the error names it. A needless one is dropped."""
        if not isinstance(given, dict):
            return given
        if "confirm_text" in cls.model_fields:
            return {"confirm_text": ""} | given
        return {name: value for name, value in given.items() if name != "confirm_text"}


class Approve(Body):
    confirm_text: Literal["APPROVE"]


class Reject(Body):
    confirm_text: Literal["REJECT"]


class Run(Body):
    confirm_text: Literal["RUN"]


class Ship(Body):
    confirm_text: Literal["SHIP"]


class Open(Body):
    confirm_text: Literal["OPEN"]


class Cancel(Body):
    confirm_text: Literal["CANCEL"]


class Retry(Body):
    confirm_text: Literal["RETRY"]


class Deployed(Body):
    confirm_text: Literal["DEPLOYED"]


class Delete(Body):
    confirm_text: Literal["DELETE"]


class Clear(Body):
    confirm_text: Literal["CLEAR"]


class Stop(Body):
    confirm_text: Literal["STOP"]


class Done(BaseModel):
    detail: str


class Accepted(BaseModel):
    job_id: int
    detail: str = ""


class Text(BaseModel):
    text: str
