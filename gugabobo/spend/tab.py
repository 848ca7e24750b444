"""The meter for a chat turn, which mostly makes one call and needs no transaction for it."""

from typing import Self

from gugabobo.config import Settings
from gugabobo.db import Database, Tx
from gugabobo.llm import Usage
from gugabobo.spend.ledger import BudgetSpent, Charge, check_budget, record


class Tab:
    """Opens in the turn's first transaction and is paid in its last.

    Leaving it with an error records whatever that last transaction did not.
    """

    def __init__(self, tx: Tx, db: Database, settings: Settings, charge: Charge) -> None:
        self._db = db
        self._settings = settings
        self._charge = charge
        self._unpaid: list[Usage] = []
        self._look(tx)

    def _look(self, tx: Tx) -> None:
        self._spent: BudgetSpent | None = None
        try:
            check_budget(tx, self._settings, self._charge)
        except BudgetSpent as spent:
            self._spent = spent

    def check(self) -> None:
        if self._spent:
            raise self._spent

    def pay(self, tx: Tx) -> None:
        for usage in self._unpaid:
            record(tx, self._settings, self._charge, usage)

    async def _pay_now(self) -> None:
        def pay_and_look(tx: Tx) -> None:
            self.pay(tx)
            self._look(tx)

        if self._unpaid:
            await self._db.write(pay_and_look)
            self._unpaid.clear()

    async def admit(self) -> None:
        await self._pay_now()
        self.check()

    async def record(self, usage: Usage) -> None:
        self._unpaid.append(usage)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: object, *_: object) -> None:
        if failure:
            await self._pay_now()
