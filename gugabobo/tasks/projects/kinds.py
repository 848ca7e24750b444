"""This package's jobs."""

from gugabobo.jobs import JobKind

TICK = JobKind("project.tick", "github", max_attempts=2)
SCAN = JobKind("handovers.scan", "github", max_attempts=2)
DECLINE = JobKind("handover.decline", "github")
LABELS = JobKind("handovers.labels", "github")
SWEEP = JobKind("assignments.sweep")
CLAIM_FAILED = JobKind("assignment.claim_failed")
CLAIM = JobKind("assignment.claim", "github", on_failure=CLAIM_FAILED)
WATCH = JobKind("assignment.watch", "github", max_attempts=1)
ENDED = JobKind("assignment.ended", "github", cancellable=False)
REPORT_FAILED = JobKind("assignment.report_failed")
REPORT = JobKind("assignment.report", "github", max_attempts=8, on_failure=REPORT_FAILED)


def lane(task_id: int) -> str:
    """Keeps the claim, the progress edits and the result in order."""
    return f"assignment:{task_id}"
