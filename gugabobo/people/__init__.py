"""Who is acting, what they may do, and the record of what they did."""

from gugabobo.people.audit import audit
from gugabobo.people.roles import Actor, Role

__all__ = ["Actor", "Role", "audit"]
