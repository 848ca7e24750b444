from gugabobo.ops.deployment import records
from gugabobo.releases.outcomes import OWN_MERGE
from gugabobo.services import Wiring

WIRING = Wiring({OWN_MERGE: records.expect})
