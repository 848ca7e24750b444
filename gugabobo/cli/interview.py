"""The questions of `init`."""

import sys
from collections.abc import Awaitable, Callable
from functools import partial

import typer

from gugabobo.cli.terminal import interruptible, say
from gugabobo.config.descriptions import descriptions
from gugabobo.config.environment import variable
from gugabobo.config.platforms import platforms
from gugabobo.errors import Refusal
from gugabobo.llm.endpoints import CHAT_PROVIDERS
from gugabobo.ops.doctor import Check
from gugabobo.ops.first_run import CODE_KEYS, FirstRun
from gugabobo.ops.settings_file import is_provider

Ask = Callable[[bool], Awaitable[None]]
"""Asks for one part. It is told whether that part has just failed."""


class Interview:
    """Asks for what is missing, and again for what fails."""

    def __init__(self, run: FirstRun) -> None:
        self.run = run
        self.key_field = ""
        self.before_code_key: dict[str, str] = {}
        """The setting that the last code key went into, with what it held."""
        self.checks: list[Check] = []
        """The latest."""
        self.answers = 0
        """How many were more than Enter."""

    def ask(
        self, field: str, question: str, default: str = "", *, keep: bool = False, **values: str
    ) -> str:
        """An empty answer skips the setting. With `keep`, it leaves the one that is being tried."""
        words = self.run.services.text(f"setup.ask_{question}", **values)
        hidden = field.endswith(("_key", "_token", "_secret")) and sys.stdin.isatty()
        while True:
            with interruptible():
                typed = typer.prompt(words, default, hidden, show_default=bool(default))
            answer = str(typed).strip()
            self.answers += answer != default
            try:
                if answer:
                    self.run.set({field: answer})
                elif not keep:
                    self.run.skip(field)
                return answer
            except Refusal as refusal:
                # It quotes the answer, which may be a key that was pasted too soon.
                say(self.run.services.redact(refusal.render(self.run.services.text)))
                if answer == default:
                    return ""

    def parts(self) -> dict[str, Ask]:
        """In the order in which they are asked."""
        channels = {name: partial(self.channel, name) for name in platforms()}
        return {"chat": self.chat, **channels, "github": self.github, "code": self.code}

    async def chat(self, again: bool) -> None:
        if again or not self.run.has("chat"):
            if self.key_field:  # It failed, and must not be written if another provider is chosen.
                self.run.skip(self.key_field)
            known = self.run.services.settings.llm_provider
            default = known if is_provider(known) else CHAT_PROVIDERS[0]
            if again and "/" in known:
                say(self.run.services.text("setup.model_names"))
            self.ask("llm_provider", "provider", default)
            name = self.run.services.settings.llm_provider
            self.key_field = f"{name.lower() if name.lower() in CHAT_PROVIDERS else 'llm'}_api_key"
            # A LiteLLM id may need no key, so it is tried once without.
            worth_a_try = "/" in name and not (again and name == known)
            self.ask(self.key_field, "key", provider=name)
            if not (worth_a_try or getattr(self.run.services.settings, self.key_field)):
                self.run.skip("llm_provider")

    async def channel(self, name: str, again: bool) -> None:
        platform, language = platforms()[name], self.run.services.settings.language

        def ask(field: str) -> str:
            meaning = descriptions(language)[variable(field)].replace("`", "").rstrip(".。")
            return self.ask(field, "setting", platform=platform.title, meaning=meaning)

        unreachable = again and any(check.needs_rescue for check in self.checks)
        if (again or not self.run.has(name)) and ask(platform.credential) and unreachable:
            for field in platform.rescue:
                ask(field)

    async def github(self, again: bool) -> None:
        known = self.run.services.settings.github_organization
        if again and await self.run.github_knows_us():
            # The organisation is misspelt, or this token cannot see it.
            self.ask("github_token", "github_again", keep=True)
            known = ""
        elif again or not self.run.has("github"):
            self.ask("github_token", "github")
        if self.run.has("github") and (again or not known) and await self.run.github_knows_us():
            self.ask("github_organization", "organisation", known)

    async def code(self, again: bool) -> None:
        """One provider after another, until a key is given. One whose key failed comes first."""
        if not (again or self.run.lacks_code_model()):
            return
        failed = self.run.failed_keys if again else []
        typed, self.before_code_key = self.before_code_key, {}
        self.run.set({field: before for field, before in typed.items() if field in failed})
        if not again:
            say(self.run.services.text("setup.code_models"))
        for turn, field in enumerate(sorted(CODE_KEYS, key=lambda field: field not in failed)):
            before = getattr(self.run.services.settings, field).get_secret_value()
            try:
                if self.ask(field, "key", keep=True, provider=CODE_KEYS[field]):
                    self.before_code_key = {field: before}
                    return
            except typer.Abort as stop:
                # Piped answers may skip the whole part with one empty line.
                if turn and isinstance(stop.__context__, EOFError) and not sys.stdin.isatty():
                    say("")
                    return
                raise
