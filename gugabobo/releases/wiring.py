from gugabobo import approvals
from gugabobo.releases import following, polling, pulls
from gugabobo.services import Wiring

WIRING = Wiring(
    {
        pulls.FOLLOW: following.follow,
        approvals.decided_job(approvals.MERGE): following.decided,
        polling.POLL_APPROVED: polling.poll_approved,
        polling.POLL_ALL: polling.poll_all,
    },
    polling.schedules,
)
