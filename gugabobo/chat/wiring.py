from gugabobo.chat import holding, intake, moves, turn
from gugabobo.chat.commands import dashboard
from gugabobo.chat.linking import sending
from gugabobo.jobs import JobKind
from gugabobo.messaging import outbox
from gugabobo.services import Wiring

WIRING = Wiring(
    {
        intake.TURN: turn.take_turn,
        JobKind("chat.failed"): turn.apologise,
        outbox.CHAT_MOVED: moves.on_moved,
        moves.SWEEP: moves.sweep,
        sending.SEND_CODE: sending.send_code,
        dashboard.SEND_LINK: dashboard.send_link,
    },
    on_retry=[holding.follow_retry],
)
