"""The events of the promise layer. A call into the target is logged before it is made."""

from typing import Literal, TypeAlias

from msgspec import field

from promisecheck.layers.promise.steps import Link
from promisecheck.model.program import Name, Value
from promisecheck.model.trace import CommonEvent, Event, Outcome, ReportEvent, TargetEvent

How: TypeAlias = Literal["resolve", "reject", "throw"]
WHEN = ("in a later job", "at once")
"""The words for the field `sync`."""


class Made(Event, frozen=True):
    promise: Name
    by: Literal["deferred", "foreign", "executor"]
    wording = "{promise} is made"


class Entered(TargetEvent, frozen=True):
    promise: Name
    wording = "the executor of {promise} runs"


class Constructed(Event, frozen=True):
    promise: Name
    wording = "the constructor returns {promise}"


class Settling(Event, frozen=True):
    """A resolving function was called, or an executor threw."""

    promise: Name
    how: How
    value: Value
    wording = "{promise}: {how} {value}"


class Refused(TargetEvent, frozen=True):
    """A resolving function raised, in a target whose traits say that one may."""

    error: Value
    wording = "a resolving function raises{error: {error}}"


class Cancelling(Event, frozen=True):
    promise: Name
    wording = "{promise} is cancelled"


class Wrapped(Event, frozen=True):
    """`Promise.resolve` or `Promise.reject` was called."""

    promise: Name
    how: How
    value: Value
    wording = "{promise} = Promise.{how}({value})"


class Attached(Event, frozen=True):
    promise: Name
    of: Name
    method: Literal["then", "catch"]
    on_fulfilled: Name | None = None
    on_rejected: Name | None = None
    junk: bool = False
    """Something that cannot be called was passed for a handler."""
    wording = "{promise} = {of}.{method}"


class Observing(Event, frozen=True):
    of: Name
    on_fulfilled: Name
    on_rejected: Name
    wording = "{of} is observed"


class Piping(Event, frozen=True):
    of: Name
    on_fulfilled: Name
    on_rejected: Name
    wording = "{of} is piped"


class NoPromise(TargetEvent, frozen=True):
    """What should have been this promise has no `then` method."""

    promise: Name
    value: Value
    wording = "{promise} has no then{value:, being {value}}"


class Ran(TargetEvent, frozen=True):
    handler: Name
    arguments: tuple[Value, ...]
    sync: bool = False
    """Code of the program was on the stack."""
    this: Value | None = None
    wording = "{handler}{arguments:({arguments})} runs{this: on {this}}{sync:, at once}"


class Finished(Event, frozen=True):
    handler: Name
    how: Literal["return", "throw"]
    value: Value
    wording = "{handler} {how}s {value}"


class Defined(Event, frozen=True):
    thenable: Name
    unreadable: Value | None = None
    wording = "the thenable {thenable} is made"


class Read(TargetEvent, frozen=True):
    thenable: Name
    wording = "{thenable}.then is read"


class Called(TargetEvent, frozen=True):
    thenable: Name
    call: int
    this: Value
    sync: bool = False
    wording = "{thenable}.then is called{this: on {this}}{sync:, at once}"


class Answered(Event, frozen=True):
    thenable: Name
    call: int
    how: How
    value: Value
    wording = "{thenable} answers call {call}: {how} {value}"


class Tainted(Event, frozen=True):
    wording = "primitives get a then method"


class Chained(Event, frozen=True):
    promise: Name
    of: Name
    link: Link
    wording = "{promise} ends a chain from {of}"


class Fanned(Event, frozen=True):
    tally: Name
    of: Name
    size: int
    wording = "{tally} attaches {size} pairs of handlers to {of}"


class Probed(Event, frozen=True):
    """The last event: what fresh handlers on every promise were called with."""

    outcomes: dict[Name, list[Outcome]]
    aliases: dict[Name, Name] = field(default_factory=dict)
    """Promises that are the very object that an earlier name stands for."""
    tallies: dict[Name, str] = field(default_factory=dict)
    actor = "end"
    wording = "{outcomes} is probed"

    def __str__(self) -> str:
        return ", ".join(self.lines())

    def lines(self) -> list[str]:
        ends = {name: ", then ".join(map(str, calls)) for name, calls in self.outcomes.items()}
        fans = {name: tally for name, tally in self.tallies.items() if name not in ends}
        return [
            *(f"{name} holds {tally or 'nothing'}" for name, tally in fans.items()),
            *(f"{name} ends {outcome or 'pending'}" for name, outcome in ends.items()),
        ]


PromiseEvent: TypeAlias = (
    CommonEvent | Made | Entered | Constructed | Settling | Wrapped | Attached | NoPromise | Ran
    | Finished | Defined | Read | Called | Answered | Tainted | Chained | Fanned
    | ReportEvent | Probed | Refused | Cancelling | Observing | Piping
)  # fmt: skip
