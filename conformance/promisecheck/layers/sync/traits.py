"""The ways in which primitives differ."""

from promisecheck.layers.group.traits import CANCELLATION
from promisecheck.layers.sync import rules
from promisecheck.model.traits import Departure, Trait

SPARE_WAKE_UPS = Trait(
    "spare_wake_ups",
    "none",
    after_cancel=Departure(rules.FEW_SPARE_WAKE_UPS, (rules.NO_SPARE_WAKE_UP,)),
)
ZERO_CAPACITY = Trait("zero_capacity", None, "unbounded", "rendezvous")

TRAITS = (CANCELLATION, SPARE_WAKE_UPS, ZERO_CAPACITY)
