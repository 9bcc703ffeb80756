"""The events of the executor layer."""

from typing import Literal, TypeAlias

from promisecheck.layers.executor.steps import NestedForm, Via
from promisecheck.model.program import Name, Value
from promisecheck.model.trace import CommonEvent, Event, ReportEvent, State


class Made(Event, frozen=True):
    name: Name
    kind: Literal["promise", "foreign", "thenable", "thunk"] | NestedForm
    throws: bool = False
    unreadable: Value | None = None


class Collected(Event, frozen=True):
    name: Name
    members: tuple[Value, ...]
    keyed: bool


class Settling(Event, frozen=True):
    """The program answers for a promise or thenable. `Returned` follows, but for a `throw`."""

    name: Name
    how: Literal["resolve", "reject", "throw", "cancel"]
    value: Value = ""


class CallingBack(Event, frozen=True):
    """The program answers for a thunk. `Returned` follows."""

    name: Name
    arguments: tuple[Value, ...]


class Starting(Event, frozen=True):
    """The program calls the executor. `Returned` follows."""

    name: Name
    via: Via
    arguments: tuple[Value, ...]
    yieldables: str
    """The name of the dialect, from which the harness learns which rules apply."""


class Returned(Event, frozen=True):
    """The innermost call into the target has returned."""


class Asked(Event, frozen=True):
    """The target called a thunk, or a thenable's `then`."""

    name: Name

    def told(self) -> list[str]:
        return [f"{self.name} is called"]


class Began(Event, frozen=True):
    body: Name
    arguments: tuple[Value, ...]

    def told(self) -> list[str]:
        return [f"{self.body}({', '.join(self.arguments)}) begins"]


class Yielded(Event, frozen=True):
    body: Name
    value: Value


class Resumed(Event, frozen=True):
    """A value was sent in, or a reason thrown in."""

    body: Name
    state: State
    value: Value

    def told(self) -> list[str]:
        return [
            f"{self.body} has {self.value} {'sent' if self.state == 'fulfilled' else 'thrown'} in"
        ]


class CleaningUp(Event, frozen=True):
    """A body entered a `finally` block."""

    body: Name

    def told(self) -> list[str]:
        return [f"{self.body} enters finally"]


class Ended(Event, frozen=True):
    """A body returned or threw."""

    body: Name
    state: State
    value: Value


class Settled(Event, frozen=True):
    """The handler that watches the promise of a run was called."""

    name: Name
    state: State
    value: Value

    def told(self) -> list[str]:
        return [f"{self.name} {self.state} with {self.value}"]


class Altered(Event, frozen=True):
    """At the end, a collection no longer holds what it was made with."""

    name: Name

    def told(self) -> list[str]:
        return [f"{self.name} has been changed"]


class Counting(Event, frozen=True):
    """A chain of jobs was started."""


class Ticked(Event, frozen=True):
    """One link of that chain ran."""

    def told(self) -> list[str]:
        return ["a job of the counting chain runs"]


ExecutorEvent: TypeAlias = (
    CommonEvent | Made | Collected | Settling | CallingBack | Starting | Returned | Asked | Began
    | Yielded | Resumed | CleaningUp | Ended | Settled | Altered | ReportEvent | Counting | Ticked
)  # fmt: skip
