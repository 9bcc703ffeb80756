"""The ways in which primitives differ. Those of cancellation, in the group layer, hold here too."""

from promisecheck.layers.sync import rules
from promisecheck.model.traits import Departure, Trait

SPARE_WAKE_UPS = Trait(
    "spare_wake_ups",
    "none",
    after_cancel=Departure(rules.FEW_SPARE_WAKE_UPS, (rules.NO_SPARE_WAKE_UP,)),
)
ZERO_CAPACITY = Trait(
    "zero_capacity",
    None,
    unbounded=Departure(rules.ZERO_IS_UNBOUNDED, (rules.ZERO_IS_REFUSED,)),
    rendezvous=Departure(rules.ZERO_IS_RENDEZVOUS, (rules.ZERO_IS_REFUSED,)),
)

TRAITS = (SPARE_WAKE_UPS, ZERO_CAPACITY)
