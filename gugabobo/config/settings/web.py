from pydantic import Field, SecretStr

from gugabobo.config.settings.base import Area, Url


class WebSettings(Area):
    """HTTP and the dashboard"""

    api_host: str = "127.0.0.1"
    """The address to listen on."""
    api_port: int = Field(8765, ge=1, le=65535)
    """The port to listen on."""
    admin_token: SecretStr | None = None
    """Generated on first start when unset. Empty or `change-me` turns administration off (503)."""
    public_url: Url = ""
    """The outside address, for webhook registration, Host checks and sign-in links."""

    @property
    def local_url(self) -> str:
        """Where a program on this machine finds the server."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.api_host, self.api_host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.api_port}"

    @property
    def address(self) -> str:
        """Where a browser finds the server."""
        return self.public_url or self.local_url
