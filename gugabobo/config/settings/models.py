from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, SecretStr

from gugabobo.config.settings.base import FINITE, UNSET, Area, Url


class ModelSettings(Area):
    """Models and spend"""

    llm_provider: str = "moonshot"
    """The chat model: `moonshot`, `deepseek`, `openai`, or any LiteLLM id like `gemini/NAME`."""
    llm_api_key: SecretStr = UNSET
    """The key for a chat model given as a LiteLLM id."""
    llm_base_url: Url = ""
    """The address for a chat model given as a LiteLLM id, if not its provider's own."""
    llm_timeout_seconds: PositiveFloat = 60
    """The deadline for one chat model call."""
    llm_vision: bool | None = None
    """Whether the chat model takes images. Unset, LiteLLM's table of models decides."""
    transcription_model: str = ""
    """A LiteLLM id like `openai/whisper-1`. Unset, voice messages get a short explanation."""
    transcription_api_key: SecretStr = UNSET
    """The key for the transcription model, if not its provider's own."""
    transcription_base_url: Url = ""
    """The address for the transcription model, if not its provider's own."""
    moonshot_api_key: SecretStr = UNSET
    """Moonshot (Kimi) key."""
    moonshot_base_url: Url = "https://api.moonshot.ai/v1"
    """Moonshot address."""
    moonshot_model: str = "kimi-k2.6"
    """Moonshot chat model."""
    deepseek_api_key: SecretStr = UNSET
    """DeepSeek key, for chat and for the third model of the code chain."""
    deepseek_base_url: Url = "https://api.deepseek.com"
    """DeepSeek address."""
    deepseek_model: str = "deepseek-v4-flash"
    """DeepSeek chat model."""
    openai_api_key: SecretStr = UNSET
    """OpenAI key, for chat and for the second model of the code chain."""
    openai_base_url: Url = "https://api.openai.com/v1"
    """OpenAI address, or that of any compatible server."""
    openai_model: str = "gpt-5.6"
    """OpenAI chat model."""
    claude_auth_token: SecretStr = UNSET
    """Anthropic key, for the first model of the code chain. A model with no key is left out."""
    claude_base_url: Url = "https://api.anthropic.com"
    """Anthropic address."""
    code_claude_model: str = "claude-opus-4-8"
    """First model of the code chain."""
    code_openai_model: str = "gpt-5.6-sol"
    """Second model of the code chain, asked if the first times out or has no key."""
    code_deepseek_model: str = "deepseek-v4-pro"
    """Third model of the code chain, asked if each before it times out or has no key."""
    code_model_timeout_seconds: PositiveFloat = 120
    """The deadline for one review or evaluation call."""
    daily_budget_usd: Annotated[NonNegativeFloat, FINITE] = 10
    """The most that all model calls together may cost in a day."""
    owner_budget_share: float = Field(0.5, ge=0, le=1)
    """The part of the daily budget that work for other people cannot touch."""
