"""Column types that behave the same on SQLite and PostgreSQL."""

import enum
import time
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Dialect, Double, Enum, Integer, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from sqlalchemy.types import TypeDecorator

from gugabobo.plumbing import encodable

Json = dict[str, Any]


class Timestamp(TypeDecorator[datetime]):
    """An aware time, stored as seconds since the epoch."""

    impl = Double
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> float | None:
        return None if value is None else value.timestamp()

    def process_result_value(self, value: float | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


class Words(TypeDecorator[str]):
    """Text without what a database rejects: NUL, and half of a surrogate pair."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else encodable(value.replace("\0", ""))


def host_time() -> datetime:
    return datetime.fromtimestamp(time.time(), UTC)


def _values(choices: type[enum.Enum]) -> list[str]:
    return [choice.value for choice in choices]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        int: BigInteger().with_variant(Integer, "sqlite"),
        float: Double,
        str: Words,
        datetime: Timestamp,
        Json: JSON(none_as_null=True),
        list[str]: JSON,
        list[Json]: JSON,
        enum.StrEnum: Enum(enum.StrEnum, native_enum=False, length=32, values_callable=_values),
    }

    def as_dict(self) -> Json:
        return {column.key: getattr(self, column.key) for column in self.__table__.columns}


class Stamped(Base):
    """A row with a number and a time of creation."""

    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)
    created_at: Mapped[datetime] = mapped_column(default=host_time, sort_order=-1)
