"""The events of the promise layer. A call into the target is logged before it is made."""

from typing import Literal, TypeAlias

from msgspec import field

from promisecheck.layers.promise.steps import Link
from promisecheck.model.program import Name, Value
from promisecheck.model.trace import AT_ONCE, CommonEvent, Event, Outcome, ReportEvent

How: TypeAlias = Literal["resolve", "reject", "throw"]


class Made(Event, frozen=True):
    promise: Name
    by: Literal["deferred", "foreign", "executor"]


class Entered(Event, frozen=True):
    """A promise's executor was called."""

    promise: Name

    def told(self) -> list[str]:
        return [f"the executor of {self.promise} runs"]


class Constructed(Event, frozen=True):
    """The constructor returned."""

    promise: Name


class Settling(Event, frozen=True):
    """A resolving function was called, or an executor threw."""

    promise: Name
    how: How
    value: Value


class Refused(Event, frozen=True):
    """A resolving function raised, in a target whose traits say that one may."""

    error: Value

    def told(self) -> list[str]:
        return [f"the call raises {self.error}"]


class Cancelling(Event, frozen=True):
    promise: Name


class Wrapped(Event, frozen=True):
    """`Promise.resolve` or `Promise.reject` was called."""

    promise: Name
    how: How
    value: Value


class Attached(Event, frozen=True):
    promise: Name
    of: Name
    method: Literal["then", "catch"]
    on_fulfilled: Name | None = None
    on_rejected: Name | None = None
    junk: bool = False
    """Something that cannot be called was passed for a handler."""


class Observing(Event, frozen=True):
    of: Name
    on_fulfilled: Name
    on_rejected: Name


class Piping(Event, frozen=True):
    of: Name
    on_fulfilled: Name
    on_rejected: Name


class NoPromise(Event, frozen=True):
    """What should have been this promise has no `then` method."""

    promise: Name
    value: Value

    def told(self) -> list[str]:
        return [f"{self.promise} is {self.value}"]


class Ran(Event, frozen=True):
    handler: Name
    arguments: tuple[Value, ...]
    sync: bool = False
    """Code of the program was on the stack."""
    this: Value | None = None

    def told(self) -> list[str]:
        this = f" on {self.this}" if self.this else ""
        return [f"{self.handler}({', '.join(self.arguments)}) runs{this}{AT_ONCE * self.sync}"]


class Finished(Event, frozen=True):
    handler: Name
    how: Literal["return", "throw"]
    value: Value


class Defined(Event, frozen=True):
    thenable: Name
    unreadable: Value | None = None


class Read(Event, frozen=True):
    """A thenable's `then` was read."""

    thenable: Name

    def told(self) -> list[str]:
        return [f"{self.thenable}.then is read"]


class Called(Event, frozen=True):
    """A thenable's `then` was called."""

    thenable: Name
    call: int
    this: Value
    sync: bool = False

    def told(self) -> list[str]:
        this = f" on {self.this}" if self.this != self.thenable else ""
        return [f"{self.thenable}.then is called{this}{AT_ONCE * self.sync}"]


class Answered(Event, frozen=True):
    thenable: Name
    call: int
    how: How
    value: Value


class Tainted(Event, frozen=True):
    """Primitives have a `then` method from here on."""


class Chained(Event, frozen=True):
    promise: Name
    of: Name
    link: Link


class Fanned(Event, frozen=True):
    tally: Name
    of: Name
    size: int


class Probed(Event, frozen=True):
    """The last event: what fresh handlers on every promise were called with."""

    outcomes: dict[Name, list[Outcome]]
    aliases: dict[Name, Name] = field(default_factory=dict)
    """Promises that are the very object that an earlier name stands for."""
    tallies: dict[Name, str] = field(default_factory=dict)

    def told(self) -> list[str]:
        ends = {name: ", then ".join(map(str, calls)) for name, calls in self.outcomes.items()}
        return [
            *(
                f"{name} holds {tally or 'nothing'}"
                for name, tally in self.tallies.items()
                if name not in ends
            ),
            *(f"{name} ends {outcome or 'pending'}" for name, outcome in ends.items()),
        ]


PromiseEvent: TypeAlias = (
    CommonEvent | Made | Entered | Constructed | Settling | Wrapped | Attached | NoPromise | Ran
    | Finished | Defined | Read | Called | Answered | Tainted | Chained | Fanned
    | ReportEvent | Probed | Refused | Cancelling | Observing | Piping
)  # fmt: skip
