from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Stamped


class Pass(Stamped):
    """A browser's session, or a link that can be exchanged for one, once."""

    __tablename__ = "dashboard_passes"

    digest: Mapped[str] = mapped_column(unique=True)
    is_link: Mapped[bool]
    platform: Mapped[str]
    user_id: Mapped[str]
    expires_at: Mapped[datetime]
