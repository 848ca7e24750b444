"""A person's decision, bound to a fingerprint of what they were shown."""

from gugabobo.approvals.decisions import (
    decide,
    decide_by_number,
    decided_job,
    excerpt,
    how_to_answer,
    in_force,
    keep_or_void,
    live,
    open_cards,
    question,
    request,
    send_withheld,
    settle,
)
from gugabobo.approvals.tables import DRAFT, MERGE, Approval, ApprovalStatus

__all__ = [
    "DRAFT",
    "MERGE",
    "Approval",
    "ApprovalStatus",
    "decide",
    "decide_by_number",
    "decided_job",
    "excerpt",
    "how_to_answer",
    "in_force",
    "keep_or_void",
    "live",
    "open_cards",
    "question",
    "request",
    "send_withheld",
    "settle",
]
