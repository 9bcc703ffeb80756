"""The events that the combinator layer adds to the promise layer's."""

from typing import TypeAlias

from promisecheck.layers.combinator.steps import Combinator, Timing
from promisecheck.layers.promise.events import PromiseEvent
from promisecheck.model.program import Name, Value
from promisecheck.model.trace import Event


class AttachedFinally(Event, frozen=True):
    promise: Name
    of: Name
    callback: Name | None = None


class Combined(Event, frozen=True):
    """The probe's tally under the promise's name is the input list, as the target left it."""

    promise: Name
    combinator: Combinator
    inputs: tuple[Value, ...]


class CombinedMany(Event, frozen=True):
    promise: Name
    combinator: Combinator
    size: int
    timing: Timing = "settled"
    rejecting: bool = False
    last_differs: bool = False


CombinatorEvent: TypeAlias = PromiseEvent | AttachedFinally | Combined | CombinedMany
