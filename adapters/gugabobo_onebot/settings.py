from pydantic import Field, NonNegativeInt, PositiveFloat, SecretStr

from gugabobo.config import Settings
from gugabobo.config.settings.base import UNSET, WAKE_WORDS, Url, Words


class QQSettings(Settings):
    """QQ"""

    owner_qq_ids: Words = ()
    """QQ numbers of the owners, comma-separated."""
    napcat_access_token: SecretStr = UNSET
    """The access token shared with NapCat."""
    napcat_api_url: Url = "http://127.0.0.1:3000"
    """NapCat's HTTP server, used while no reverse WebSocket is connected."""
    napcat_reply_enabled: bool | None = None
    """Set to `false` to process messages and send nothing."""
    napcat_check_seconds: PositiveFloat = 30
    """How often NapCat is asked whether the account is still online."""
    qq_group_wake_words: Words = WAKE_WORDS
    """A group message that starts with one of these is answered."""
    qq_message_max_chars: int = Field(3000, ge=100)
    """Longer messages are sent in parts."""
    qq_forward_chars: NonNegativeInt = 1500
    """A longer answer in a group is folded into a forward message. `0` turns that off."""
    qq_media_hosts: Words = ("multimedia.nt.qq.com.cn", "qpic.cn", "gxh.vip.qq.com", "ftn.qq.com")
    """Media may come from these domains and their subdomains; files, from a public IP too."""
