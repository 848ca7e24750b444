from gugabobo.services import Wiring

WIRING = Wiring()
