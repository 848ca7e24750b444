"""Which model answers, according to the settings."""

from dataclasses import dataclass

from pydantic import SecretStr

from gugabobo.config import Settings
from gugabobo.config.settings.base import UNSET
from gugabobo.llm.failures import ModelRefusal

CHAT_PROVIDERS = ("moonshot", "deepseek", "openai")
"""Each has settings of its own: `<name>_model`, `<name>_api_key` and `<name>_base_url`."""


@dataclass(frozen=True)
class Endpoint:
    model: str
    """A LiteLLM id, like `anthropic/claude-opus-4-8`."""
    key: SecretStr
    base_url: str
    timeout: float

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def name(self) -> str:
        return self.model.partition("/")[2]

    @property
    def arguments(self) -> dict[str, object]:
        """For any LiteLLM call: one attempt."""
        # A server of one's own may need no key. Given none, LiteLLM would send it the one that it
        # finds in the environment.
        key = self.key.get_secret_value() or ("none" if self.base_url else None)
        where = {"model": self.model, "api_key": key, "api_base": self.base_url or None}
        return {**where, "timeout": self.timeout, "max_retries": 0}


def _access(settings: Settings) -> dict[str, tuple[SecretStr, str]]:
    return {
        "moonshot": (settings.moonshot_api_key, settings.moonshot_base_url),
        "deepseek": (settings.deepseek_api_key, settings.deepseek_base_url),
        "openai": (settings.openai_api_key, settings.openai_base_url),
        "anthropic": (settings.claude_auth_token, settings.claude_base_url),
    }


def endpoint(
    settings: Settings, model: str, timeout: float, key: SecretStr = UNSET, base_url: str = ""
) -> Endpoint:
    """Any LiteLLM id. A provider's own key goes only to that provider's own address."""
    if base_url:
        return Endpoint(model, key, base_url, timeout)
    own_key, own_url = _access(settings).get(model.partition("/")[0], (UNSET, ""))
    return Endpoint(model, key or own_key, own_url, timeout)


def transcription_endpoint(settings: Settings) -> Endpoint | None:
    if not (model := settings.transcription_model):
        return None
    access = settings.transcription_api_key, settings.transcription_base_url
    model = model if "/" in model else f"openai/{model}"
    return endpoint(settings, model, settings.llm_timeout_seconds, *access)


def chat_endpoint(settings: Settings) -> Endpoint:
    choice = settings.llm_provider
    if "/" in choice:
        access = settings.llm_api_key, settings.llm_base_url
        return endpoint(settings, choice, settings.llm_timeout_seconds, *access)
    if (provider := choice.lower()) not in CHAT_PROVIDERS:
        raise ModelRefusal("llm.unknown_provider", provider=choice)
    model = getattr(settings, f"{provider}_model")
    found = endpoint(settings, f"{provider}/{model}", settings.llm_timeout_seconds)
    if not found.key:
        raise ModelRefusal("llm.no_key", setting=f"GUGABOBO_{provider.upper()}_API_KEY")
    return found


def code_chain(settings: Settings) -> list[Endpoint]:
    """Claude, GPT and DeepSeek, less those with no key. Never empty."""
    models = {
        "anthropic": settings.code_claude_model,
        "openai": settings.code_openai_model,
        "deepseek": settings.code_deepseek_model,
    }
    chain = [
        endpoint(settings, f"{provider}/{name}", settings.code_model_timeout_seconds)
        for provider, name in models.items()
        if _access(settings)[provider][0]
    ]
    if not chain:
        raise ModelRefusal("llm.no_code_model")
    return chain
