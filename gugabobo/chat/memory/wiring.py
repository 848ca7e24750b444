from gugabobo.chat.memory import summaries
from gugabobo.services import Wiring

WIRING = Wiring({summaries.SUMMARISE: summaries.summarise})
