"""The events that the sync layer has beside those of tasks."""

from promisecheck.layers.sync.steps import End, Primitive
from promisecheck.model.program import Name
from promisecheck.model.trace import Event, TargetEvent

WOULD_BLOCK, CLOSED = "WouldBlock", "Closed"
"""How a trace spells the library's own classes for these."""


class Made(Event, frozen=True):
    """Logged before the call, which throws if it refuses the capacity."""

    name: Name
    kind: Primitive
    capacity: int
    wording = "{kind} {name} is made"


class Held(TargetEvent, frozen=True):
    """A step `hold` has its slot, until its body ends."""

    name: Name
    wording = "{name} holds"


class Notified(Event, frozen=True):
    name: Name
    count: int | None
    wording = "{name} is notified"


class Cleared(Event, frozen=True):
    name: Name
    wording = "{name} is cleared"


class Closed(Event, frozen=True):
    name: Name
    end: End
    wording = "{name} is closed for {end}"
