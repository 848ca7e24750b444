"""A person's decision, bound to a fingerprint of what they were shown."""

from gugabobo.approvals.decisions import (
    decide,
    decided_job,
    excerpt,
    in_force,
    keep_or_void,
    live,
    open_cards,
    question,
    request,
    send_withheld,
    settle,
)
from gugabobo.approvals.tables import Approval, ApprovalStatus

__all__ = [
    "Approval",
    "ApprovalStatus",
    "decide",
    "decided_job",
    "excerpt",
    "in_force",
    "keep_or_void",
    "live",
    "open_cards",
    "question",
    "request",
    "send_withheld",
    "settle",
]
