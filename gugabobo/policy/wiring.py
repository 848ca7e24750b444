"""Keeps the stored policy current. A bot with no policy never imports `sync`."""

from collections.abc import Iterator

from gugabobo.jobs import JobKind, Schedule
from gugabobo.services import Services, Wiring, lazily

SYNC = JobKind("policy.sync", max_attempts=2)


def schedules(services: Services) -> Iterator[Schedule]:
    if services.settings.policy:
        yield Schedule("policy", SYNC, services.settings.policy_poll_seconds)


async def _introduce(services: Services) -> None:
    if services.settings.policy:
        from gugabobo.policy import sync

        await sync.introduce(services)


WIRING = Wiring({SYNC: lazily(f"{__package__}.sync:follow")}, schedules, [_introduce])
