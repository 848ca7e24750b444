from pydantic import NonNegativeInt, PositiveInt

from gugabobo.config.settings.base import Area


class MemorySettings(Area):
    """Context and memory"""

    llm_context_messages: NonNegativeInt = 400
    """The most recent messages that a turn may carry."""
    llm_history_token_budget: PositiveInt = 24_000
    """The most tokens of history that a turn may carry."""
