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
    was_denied,
)
from gugabobo.approvals.tables import DRAFT, HANDOVER, MERGE, Approval, ApprovalStatus

__all__ = [
    "DRAFT",
    "HANDOVER",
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
    "was_denied",
]
