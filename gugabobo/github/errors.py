"""How a request fails. A rate limit raises `errors.Later`."""

from gugabobo.errors import NotFound, Outage, Refusal


class Rejected(Refusal):
    """GitHub refused the request, and would again."""

    def __init__(self, status: int, message: str, request: str) -> None:
        key = {401: "unauthorised", 403: "forbidden", 404: "missing"}.get(status, "rejected")
        super().__init__(f"github.{key}", status=status, message=message, request=request)
        self.status = status
        self.message = message


class Missing(Rejected, NotFound):
    """It is not to be had.

    With 404 it does not exist or the token cannot see it: GitHub does not say which. With 410 it is
    an issue that was deleted, or whose repository has issues turned off.
    """


class TooLarge(Refusal):
    """The answer passed a limit of size."""


class Unavailable(Outage):
    """A server error or a lost connection. A write may have taken effect: look before a retry."""

    service = "github"
