"""Trouble that a job meets at a service. Work waits it out, and the owners hear once a day."""

from gugabobo.db import Tx
from gugabobo.errors import Outage, Refusal
from gugabobo.messaging import outbox
from gugabobo.services import Services
from gugabobo.spend.ledger import day_of

NAMED = ("github", "model", "engine")
"""The services whose outage is worth a notice."""


def report(services: Services, tx: Tx, trouble: Outage | Refusal, seconds: float) -> None:
    """A job was refused, or has waited this long for a service. Channels report themselves."""
    settings, text = services.settings, services.text
    if isinstance(trouble, Refusal):
        # Tokens expire, and the scans would then fail with nobody to see it.
        what, cause = "credentials", trouble.render(text)
        worth_telling = trouble.key == "github.unauthorised"
    else:
        what, cause = str(trouble.service), str(trouble)
        worth_telling = what in NAMED and seconds >= settings.trouble_seconds
    if worth_telling:
        notice = text(f"troubles.{what}", cause=services.redact(cause)[:300])
        topic = f"trouble:{what}:{day_of(tx, settings)}"
        outbox.notify_owners_once(tx, settings, notice, topic=topic)
