"""The command menu, and the community commands, which only Telegram has."""

from gugabobo.locales import Catalog
from gugabobo.messaging import Button, Outbound
from gugabobo_telegram.settings import TelegramSettings

CORE_MENU = ("start", "help", "new", "memories", "forget", "link", "feedback", "pending")
LINKS = {
    "community": ("community_group", "companion_bot", "announcement_channel", "summary_bot"),
    "summary": ("summary_bot",),
    "developers": ("developer_gugabobo", "developer_scarletkc"),
    "github": ("github_scarletkc", "github_fogmoe", "github_geyugong", "github_gugabobo"),
}
"""The buttons of each command. `name` stands for the setting `telegram_<name>_url`."""
SHOWS = {name: name for name in LINKS} | {"fogmoe": "community"}


def community(settings: TelegramSettings, text: Catalog) -> dict[str, Outbound]:
    """A command whose links are all turned off is left out."""
    answers = {}
    for command, page in SHOWS.items():
        buttons = (_button(settings, text, link) for link in LINKS[page])
        if shown := tuple(button for button in buttons if button.url):
            answers[f"/{command}"] = Outbound(text=text(f"telegram.{page}"), buttons=shown)
    return answers


def _button(settings: TelegramSettings, text: Catalog, link: str) -> Button:
    setting = f"telegram_{link}_url"
    url: str = getattr(settings, setting)
    if url == TelegramSettings.model_fields[setting].default:
        return Button(label=text(f"telegram.link_{link}"), url=url)
    # The stock label names the stock account, so another link is labelled with its own address.
    return Button(label=url.partition("://")[2].partition("?")[0], url=url)


def menu(settings: TelegramSettings, text: Catalog) -> dict[str, str]:
    commands = [*(f"/{name}" for name in CORE_MENU), *community(settings, text)]
    return {command: text(f"telegram.menu_{command[1:]}") for command in commands}


def help_lines(text: Catalog) -> dict[str, str]:
    return {
        f"/{name}": text("cli.labelled", label=f"/{name}", value=text(f"telegram.menu_{name}"))
        for name in SHOWS
    }
