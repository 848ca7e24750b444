"""Transactions and the schema. Each stateful package owns its tables, in its `tables.py`."""

from gugabobo.db.base import Base, Json, Stamped
from gugabobo.db.engine import Database, DatabaseAway, Tx

__all__ = ["Base", "Database", "DatabaseAway", "Json", "Stamped", "Tx"]
