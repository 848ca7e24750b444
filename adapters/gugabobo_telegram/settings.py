from typing import Annotated

from pydantic import BeforeValidator, SecretStr

from gugabobo.config import Settings
from gugabobo.config.settings.base import UNSET, WAKE_WORDS, Url, Words

Link = Annotated[Url, BeforeValidator(lambda value: "" if value.lower() == "off" else value)]


class TelegramSettings(Settings):
    """Telegram"""

    owner_telegram_ids: Words = ()
    """Numeric Telegram ids of the owners, comma-separated."""
    telegram_bot_token: SecretStr = UNSET
    """The token from @BotFather."""
    telegram_bot_username: str = ""
    """The bot's username, for use until Telegram has told it."""
    telegram_webhook_secret: SecretStr = UNSET
    """Set it to receive by webhook. Unset, `serve` polls and the webhook is refused."""
    telegram_reply_enabled: bool | None = None
    """Set to `false` to process messages and send nothing."""
    telegram_group_wake_words: Words = WAKE_WORDS
    """A group message that starts with one of these is answered."""
    telegram_proxy: SecretStr = UNSET
    """An HTTP or SOCKS proxy for Telegram, like `socks5://127.0.0.1:1080`."""
    telegram_api_url: Url = "https://api.telegram.org"
    """Telegram's Bot API, or a self-hosted one."""
    telegram_remove_webhook: bool = False
    """Lets polling remove a webhook that stands in its way, even another installation's."""
    telegram_community_group_url: Link = "https://t.me/ScarletKc_Group"
    """`/community`: the group. For this and each link below, `off` hides the button."""
    telegram_companion_bot_url: Link = "https://t.me/FogMoeBot"
    """`/community`: the companion bot."""
    telegram_announcement_channel_url: Link = "https://t.me/FOG_MOE"
    """`/community`: the channel."""
    telegram_summary_bot_url: Link = "https://t.me/rigerubot?startgroup=true"
    """`/community` and `/summary`: the bot that summarises groups."""
    telegram_developer_gugabobo_url: Link = "https://t.me/woshigugabobo"
    """`/developers`: the first account."""
    telegram_developer_scarletkc_url: Link = "https://t.me/scarletkc"
    """`/developers`: the second account."""
    telegram_github_scarletkc_url: Link = "https://github.com/scarletkc"
    """`/github`: the first link."""
    telegram_github_fogmoe_url: Link = "https://github.com/FogMoe"
    """`/github`: the second link."""
    telegram_github_geyugong_url: Link = "https://github.com/orgs/FogMoe/people/GeYugong"
    """`/github`: the third link."""
    telegram_github_gugabobo_url: Link = "https://github.com/GugaBoBo-s"
    """`/github`: the fourth link."""
