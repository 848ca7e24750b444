from collections.abc import Iterator
from functools import partial

from gugabobo.db import Tx
from gugabobo.jobs import JobKind, Schedule
from gugabobo.releases.outcomes import COUNT
from gugabobo.reports import daily, outcomes, slack
from gugabobo.services import Services, Wiring

DIGEST = JobKind("reports.digest", "github")
HOUR = 3600


def schedules(services: Services) -> Iterator[Schedule]:
    settings = services.settings
    if settings.github_configured:
        yield Schedule(outcomes.SCHEDULE, outcomes.COLLECT, HOUR, when=outcomes.any_due)
    if settings.digest_enabled:
        # Not a cron line, which would lose the day if the bot were down at that minute.
        yield Schedule("digest", DIGEST, 60, when=partial(_digest_due, services))


def _digest_due(services: Services, tx: Tx) -> bool:
    return daily.due(tx, services.settings) is not None


WIRING = Wiring(
    {
        outcomes.COLLECT: outcomes.collect_due,
        COUNT: outcomes.count_ending,
        DIGEST: daily.send_due,
        slack.POST: slack.deliver,
        slack.GIVE_UP: slack.give_up,
    },
    schedules,
)
