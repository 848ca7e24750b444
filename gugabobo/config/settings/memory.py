from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from gugabobo.config.settings.base import UNSET, Area, Url


class MemorySettings(Area):
    """Context and memory"""

    llm_context_messages: NonNegativeInt = 400
    """The most recent messages that a turn may carry."""
    llm_history_token_budget: PositiveInt = 24_000
    """The most tokens of history that a turn may carry."""
    llm_memory_items: NonNegativeInt = 12
    """The most long-term memories that a turn may carry."""
    llm_recalled_messages: NonNegativeInt = 6
    """The most older messages that search may add to a turn."""
    llm_summary_trigger_tokens: PositiveInt = 24_000
    """A conversation is summarised when this much of it is not yet in its summary."""
    llm_summary_keep_recent_tokens: NonNegativeInt = 8_000
    """How much recent history stays word for word after a summary: at most half the trigger."""
    vexor_memory_enabled: bool = False
    """Rank memories by meaning, with Vexor (the `vexor` extra) and an embedding service."""
    vexor_provider: str = "openai"
    """Vexor's name for the embedding service."""
    vexor_model: str = "text-embedding-3-small"
    """The embedding model."""
    vexor_api_key: SecretStr = UNSET
    """The embedding service's key. Without one, only the `local` provider is used."""
    vexor_base_url: Url = "https://api.openai.com/v1"
    """The embedding service's address."""
    vexor_memory_candidates: PositiveInt = 200
    """The most memories that Vexor ranks for one message."""
    vexor_timeout_seconds: PositiveFloat = 8
    """How long a turn waits for Vexor before it ranks by words."""
