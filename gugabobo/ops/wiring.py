from gugabobo.ops import pruning
from gugabobo.ops.deployment import records
from gugabobo.releases.outcomes import OWN_MERGE
from gugabobo.services import Wiring

WIRING = Wiring(
    handlers={OWN_MERGE: records.expect, pruning.PRUNE: pruning.prune_rows},
    schedules=pruning.schedules,
    background=[pruning.prune_files],
)
