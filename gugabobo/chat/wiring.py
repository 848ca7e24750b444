from gugabobo.chat import intake, turn
from gugabobo.chat.linking import sending
from gugabobo.jobs import JobKind
from gugabobo.services import Wiring

WIRING = Wiring(
    {
        intake.TURN: turn.take_turn,
        JobKind("chat.failed"): turn.apologise,
        sending.SEND_CODE: sending.send_code,
    }
)
