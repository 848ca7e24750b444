from typing import Literal

from pydantic import Field, PositiveInt

from gugabobo.config.settings.base import Area


class OperationSettings(Area):
    """Operations"""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """How much a long-lived process logs."""
    # Telegram offers an update for a day, and only its job's key says that it is a repeat.
    retention_days: int = Field(30, ge=7, le=36500)
    """How long finished jobs, sent replies' receipts, logs, transcripts and idle caches stay."""
    backups_kept: PositiveInt = 7
    """How many backups stay, of migrations and of deployments each. Those of `db backup` all do."""
    deploy_branch: str = "main"
    """The branch of the bot's own repository that is deployed."""
    deploy_environment: str = "production"
    """This installation's name in deployment records."""
