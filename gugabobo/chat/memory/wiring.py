from gugabobo.chat.memory import index, summaries
from gugabobo.services import Wiring

WIRING = Wiring({summaries.SUMMARISE: summaries.summarise, index.BACKLOG: index.work_off_backlog})
