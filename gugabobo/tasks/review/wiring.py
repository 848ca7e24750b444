from collections.abc import Iterator

from gugabobo.jobs import Schedule
from gugabobo.services import Services, Wiring
from gugabobo.tasks.review import pull, resuming, runs, scan


def schedules(services: Services) -> Iterator[Schedule]:
    settings = services.settings
    if not settings.github_configured:
        return
    every = settings.github_review_interval_seconds
    if settings.github_review_enabled and settings.github_organization:
        yield Schedule(runs.SCAN.schedule, runs.SCAN.kind, every)
    else:
        yield Schedule(
            "review.resume",
            runs.RESUME,
            every,
            when=lambda tx: bool(resuming.resumable(tx, services.settings)),
        )


WIRING = Wiring(
    {
        runs.SCAN.kind: scan.scan,
        runs.RESUME: resuming.resume,
        runs.PULL: pull.review,
        runs.GIVE_UP: pull.give_up,
    },
    schedules,
    on_retry=[runs.follow_retry],
)
