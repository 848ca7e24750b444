"""The settings that `init` gathers. They are tried out before any is written."""

from collections.abc import Mapping
from contextlib import aclosing, suppress
from copy import copy

from gugabobo import envfile, llm
from gugabobo.config import catalogue
from gugabobo.config.environment import PREFIX, field_of, parse, variable
from gugabobo.config.platforms import platforms
from gugabobo.errors import Refusal
from gugabobo.ops import doctor, settings_file
from gugabobo.ops.doctor.local import owners
from gugabobo.ops.doctor.remote import probe
from gugabobo.services import Services

CODE_KEYS = {
    "claude_auth_token": "Anthropic",
    "openai_api_key": "OpenAI",
    "deepseek_api_key": "DeepSeek",
}


class FirstRun:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.given: dict[str, str] = {}
        self.failed_keys: list[str] = []
        """Those of `CODE_KEYS` whose model did not answer at the last proof."""

    def set(self, changes: Mapping[str, str]) -> None:
        source, named = self.services.source, settings_file.named(changes)
        parse({**source.saved(), **source.environ, **named})
        values = {field_of(name): value for name, value in named.items()}
        self.given |= values
        source.override(**values)

    def skip(self, field: str) -> None:
        """Back to what `.env` holds: a credential that fails today may work tomorrow."""
        source = self.services.source
        source.override(**{field: source.saved().get(variable(field), "")})
        self.given.pop(field, None)

    def _models(self, part: str) -> list[llm.Endpoint]:
        settings = self.services.settings
        with suppress(Refusal):
            return [llm.chat_endpoint(settings)] if part == "chat" else llm.code_chain(settings)
        return []

    def has(self, part: str) -> bool:
        if part in ("chat", "code"):
            return bool(self._models(part))
        settings = self.services.settings
        return settings.github_configured if part == "github" else platforms()[part].is_on(settings)

    def lacks_code_model(self) -> bool:
        return self.has("github") and not self.has("code")

    async def prove(self, part: str) -> list[doctor.Check]:
        """With new clients each time, as a client keeps the credential that it was made with."""
        async with aclosing(Services(self.services.source)) as trial:
            if part not in ("chat", "code"):
                return await doctor.examine(trial, [part]) if self.has(part) else []
            if part == "chat" and self.given.get("llm_provider"):
                try:
                    llm.chat_endpoint(trial.settings)
                except Refusal as refusal:
                    return [doctor.Check("models", False, refusal.render(trial.text))]
            # Without GitHub, a chat key's code model is never used.
            is_used = part == "chat" or self.has("github") or trial.settings.claude_auth_token
            models = self._models(part) if is_used else []
            found = [await probe(trial, model) for model in models]
        silent = {model.provider for model, one in zip(models, found, strict=True) if not one.ok}
        self.failed_keys = [field for field, title in CODE_KEYS.items() if title.lower() in silent]
        return [doctor.Check("models", one.ok, one.text, one.remedy) for one in found]

    async def github_knows_us(self) -> bool:
        """Whether the credential is good, whatever the organisation."""
        if self.services.settings.github_auth == "app":
            return True  # An App signs in through its organisation.
        source = copy(self.services.source)
        source.override(github_organization="")
        async with aclosing(Services(source)) as trial:
            return all(check.ok for check in await doctor.examine(trial, ["github"]))

    def write(self) -> None:
        """What the environment gave is written too: the service may not start in this shell."""
        source = self.services.source
        saved, known = source.saved(), catalogue.fields()
        changes = {
            name: value
            for name, value in source.environ.items()
            if name.startswith(PREFIX) and field_of(name) in known
            # Only for the admin token is an empty value not the same as none.
            if value != saved.get(name, "") or field_of(name) == "admin_token"
        }
        envfile.write(source.path, settings_file.draft(source, changes))
        source.path.chmod(0o600)

    async def needs_owner(self) -> bool:
        owned = {name for name, _ in await owners(self.services)}
        return any(self.has(name) and name not in owned for name in platforms())
