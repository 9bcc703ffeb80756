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
    wording = "{promise} = {of}.finally"


class Combined(Event, frozen=True):
    """The probe's tally under the promise's name is the input list, as the target left it."""

    promise: Name
    combinator: Combinator
    inputs: tuple[Value, ...]
    wording = "{promise} = {combinator}([{inputs}])"


class CombinedMany(Event, frozen=True):
    promise: Name
    combinator: Combinator
    size: int
    timing: Timing = "settled"
    rejecting: bool = False
    last_differs: bool = False
    wording = "{promise} = {combinator} of {size} inputs"


CombinatorEvent: TypeAlias = PromiseEvent | AttachedFinally | Combined | CombinedMany
