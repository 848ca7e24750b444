from gugabobo.chat import intake, turn
from gugabobo.jobs import JobKind
from gugabobo.services import Wiring

WIRING = Wiring({intake.TURN: turn.take_turn, JobKind("chat.failed"): turn.apologise})
