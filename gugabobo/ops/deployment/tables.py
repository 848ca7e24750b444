from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Json, Stamped


class DeploymentStatus(StrEnum):
    PENDING = "pending"
    DEPLOYING = "deploying"
    DEPLOYED = "deployed"
    FAILED = "failed"


class Deployment(Stamped):
    __tablename__ = "deployment_records"

    pull_request_id: Mapped[int | None] = mapped_column(ForeignKey("pull_requests.id"))
    environment: Mapped[str]
    target_revision: Mapped[str] = mapped_column(index=True)
    deployed_revision: Mapped[str | None]
    """The target, or the later commit with which it went out."""
    status: Mapped[DeploymentStatus]
    detail: Mapped[str] = mapped_column(default="")
    updated_at: Mapped[datetime] = mapped_column(index=True)

    @property
    def state(self) -> str:
        """As people are shown it. Elsewhere, `pending` waits for a decision."""
        return "undeployed" if self.status == DeploymentStatus.PENDING else self.status

    def as_dict(self) -> Json:
        return super().as_dict() | {"state": self.state}
