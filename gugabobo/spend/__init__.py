"""Every model call's cost, and the daily budget that caps them all."""

from gugabobo.spend.ledger import BudgetSpent, Charge, Spending
from gugabobo.spend.tab import Tab

__all__ = ["BudgetSpent", "Charge", "Spending", "Tab"]
