from gugabobo.chat.reminders import firing, store
from gugabobo.services import Wiring

WIRING = Wiring({store.FIRE: firing.fire})
