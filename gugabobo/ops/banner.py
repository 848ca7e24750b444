"""What a starting process says: where it is, and what to set next."""

from collections.abc import Collection, Iterator

from gugabobo import envfile
from gugabobo.config import admin_token
from gugabobo.config.catalogue import fields_of
from gugabobo.config.environment import variable
from gugabobo.config.platforms import platforms
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal, cause_of
from gugabobo.llm import chat_endpoint, code_chain
from gugabobo.locales import Catalog
from gugabobo.people.accounts import owner_accounts
from gugabobo.services import Services


def lines(tx: Tx, services: Services, queues: Collection[str], *, http: bool) -> list[str]:
    started = [services.text("cli.started", queues=", ".join(queues)), *slips(services)]
    if http:
        return [*started, *silences(services), *_ways_in(tx, services)]
    is_idle = "github" in queues and not services.settings.github_configured
    return [*started, services.text("cli.set_github")] if is_idle else started


def _ways_in(tx: Tx, services: Services) -> Iterator[str]:
    settings, text = services.settings, services.text
    yield text("cli.dashboard", url=f"{settings.address}/dashboard")
    if admin_token.admin_token(settings) is None:
        yield text("cli.admin_off")
    elif settings.admin_token is None:
        yield text("cli.admin_token", path=settings.data_dir.absolute() / admin_token.FILE)
    if steps := list(next_steps(tx, services)):
        yield text("cli.next_steps")
        yield from (f"  - {step}" for step in steps)


def next_steps(tx: Tx, services: Services, text: Catalog | None = None) -> Iterator[str]:
    settings, text = services.settings, text or services.text
    scans = settings.github_review_enabled or settings.github_issue_enabled
    has_code_work = settings.github_configured and settings.github_organization and scans
    for model in (chat_endpoint, code_chain) if has_code_work else (chat_endpoint,):
        try:
            model(settings)
        except Refusal as refusal:
            yield refusal.render(text)
    if not services.channels:
        yield text("cli.set_channel")
    if not owner_accounts(tx, settings):
        yield text("cli.set_owner")
    if not (settings.github_configured and (settings.github_organization or settings.policy)):
        yield text("cli.set_github")


def silences(services: Services) -> Iterator[str]:
    """Settings under which a bot that is well says nothing."""
    for name, channel in services.channels.items():
        if not channel.replies:
            yield services.text("cli.silent", channel=name)
    for platform in platforms().values():
        switches = (f for f in fields_of(platform.settings) if f.endswith("_reply_enabled"))
        is_wanted = any(getattr(services.settings, switch) for switch in switches)
        if is_wanted and not platform.is_on(services.settings):
            name = variable(platform.credential)
            yield services.text("config.no_credential", name=name, platform=platform.title)


def slips(services: Services) -> Iterator[str]:
    """Lines of the settings that have no effect."""
    for name in envfile.overruled(envfile.text_of(services.source.path)):
        yield services.text("config.overruled", name=name)
    for name, near in services.source.unknown_names().items():
        yield services.text("config.misspelt" if near else "config.unknown", name=name, near=near)


async def github_lines(services: Services) -> list[str]:
    """In whose name the bot acts, where, and under which policy."""
    from gugabobo.github.errors import Unavailable

    settings, text = services.settings, services.text
    try:
        login = (await services.github.identity()).login
    except (Refusal, Later, Unavailable) as error:
        login = services.redact(cause_of(error, text))
    return [
        text("cli.github_user", login=login),
        text("cli.github_organisation", name=settings.github_organization or "-"),
        text("cli.auto_fix", names=", ".join(settings.github_issue_auto_fix_repositories) or "-"),
        text("cli.policy_source", source=settings.policy or "-"),
    ]
