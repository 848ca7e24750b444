from gugabobo.chat.drafts import performing
from gugabobo.services import Wiring

WIRING = Wiring(
    {
        performing.DECIDED: performing.on_decision,
        performing.DELIVERED: performing.report_delivery,
        performing.EXPIRED: performing.report_delivery,
        performing.TRANSFER: performing.transfer,
        performing.ABANDONED: performing.abandon,
    },
    on_retry=[performing.follow_retry],
)
