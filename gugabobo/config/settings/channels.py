from pydantic import SecretStr

from gugabobo.config.settings.base import UNSET, Area, Url, Words

WAKE_WORDS = ("gugabobo", "咕嘎BoBo")


class ChannelSettings(Area):
    """Telegram and QQ"""

    owner_telegram_ids: Words = ()
    """Numeric Telegram ids of the owners, comma-separated."""
    telegram_bot_token: SecretStr = UNSET
    """The token from @BotFather."""
    telegram_bot_username: str = ""
    """The bot's username. Unset, it is asked from Telegram."""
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
    owner_qq_ids: Words = ()
    """QQ numbers of the owners, comma-separated."""

    @property
    def owner_accounts(self) -> set[tuple[str, str]]:
        """The platform and user id of each owner named in the settings."""
        telegram = {("telegram", user_id) for user_id in self.owner_telegram_ids}
        return telegram | {("qq", user_id) for user_id in self.owner_qq_ids}
