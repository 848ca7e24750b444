"""Roles, and the actor that every function with an effect takes."""

from dataclasses import dataclass
from enum import StrEnum

from gugabobo.errors import Forbidden


class Role(StrEnum):
    BLOCKED = "blocked"
    USER = "user"
    TRUSTED = "trusted"
    OWNER = "owner"

    @property
    def rank(self) -> int:
        return list(Role).index(self)


@dataclass(frozen=True)
class Actor:
    platform: str
    user_id: str
    role: Role
    person_id: int | None = None

    @property
    def label(self) -> str:
        return f"{self.platform}:{self.user_id}"

    def may(self, role: Role) -> bool:
        return self.role.rank >= role.rank

    def require(self, role: Role) -> None:
        if not self.may(role):
            raise Forbidden(f"people.needs_{role}")


OPERATOR = Actor("cli", "operator", Role.OWNER)
"""Whoever can run commands on the server."""
ADMINISTRATOR = Actor("api", "admin", Role.OWNER)
"""Whoever holds the admin token."""
BOT = Actor("system", "gugabobo", Role.USER)
"""The bot acting by itself, for the audit log. It can approve nothing."""
