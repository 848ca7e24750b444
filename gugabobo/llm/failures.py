"""How a model call can fail."""

from gugabobo.errors import Outage, Refusal


class ModelError(Outage):
    """A provider's fault that may pass: a rate limit, an outage, a broken connection."""

    service: str | None = "model"


class ModelTimeout(ModelError):
    """The one failure that moves the code chain on to its next model."""

    service = None  # each try may be charged for in full


class ModelRefusal(Refusal):
    """A wrong key, a request that the provider rejects, or an answer that cannot be used."""

    @property
    def may_lie_in_the_prompt(self) -> bool:
        """Rather than in the settings, the key, the balance or the model's name."""
        return "detail" in self.values and self.values.get("status") not in (401, 402, 404)


def failure_of(model: str, status: int, detail: str) -> ModelError | ModelRefusal:
    """What a provider's HTTP status means, whether LiteLLM or the sandbox's relay met it."""
    if status in (408, 504):
        return ModelTimeout(f"{model}: {detail}")
    if status == 429 or status >= 500:
        return ModelError(f"{model}: {detail}")
    key = "llm.bad_key" if status == 401 else "llm.rejected"
    return ModelRefusal(key, model=model, detail=detail, status=status)
