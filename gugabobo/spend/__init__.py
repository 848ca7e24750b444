"""Every model call's cost, and the daily budget that caps them all."""

from gugabobo.spend.ledger import BudgetSpent, Charge, Spending

__all__ = ["BudgetSpent", "Charge", "Spending"]
