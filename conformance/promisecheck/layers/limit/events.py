"""The events of the limit layer."""

from typing import TypeAlias

from promisecheck.layers.limit.steps import BatchKind, How, Kind
from promisecheck.model.program import Name, Value
from promisecheck.model.trace import CommonEvent, Event, ReportEvent, State


class Opened(Event, frozen=True):
    limiter: Name
    n: int


class Submitted(Event, frozen=True):
    """Logged before the call, as are `Batched`, `Cancelled` and `Flooded`."""

    call: Name
    limiter: Name
    task: Name


class Batched(Event, frozen=True):
    call: Name
    kind: BatchKind
    n: int | None
    tasks: tuple[Name, ...]


class Started(Event, frozen=True):
    task: Name

    def told(self) -> list[str]:
        return [f"{self.task} starts"]


class Ended(Event, frozen=True):
    """Logged before the target can know."""

    task: Name
    how: How
    value: Value


class Interrupted(Event, frozen=True):
    """The target cancelled a task's promise. This overrides an `Ended` that came too late."""

    task: Name

    def told(self) -> list[str]:
        return [f"{self.task} is cancelled"]


class Cancelled(Event, frozen=True):
    call: Name


class Settled(Event, frozen=True):
    call: Name
    state: State
    value: Value = ""
    items: tuple[str, ...] | None = None
    """In place of `value`, the list that a batch gave. A record is `value 1` or `error 1`."""

    def told(self) -> list[str]:
        value = self.value if self.items is None else f"[{', '.join(self.items)}]"
        return [f"{self.call} {self.state} with {value}"]


class Flooded(Event, frozen=True):
    flood: Name
    kind: Kind
    n: int | None
    size: int


class Tallied(Event, frozen=True):
    """How a flood stands, before each step on it and at the end."""

    flood: Name
    waiting: int
    running: int
    peak: int
    pending: int
    """How many of its calls have not settled."""
    failed: bool
    threw: bool
    """Whether one of its tasks has failed, and whether one did so by throwing."""
    repeated: int | None = None
    """The first task that started twice."""
    overtaken: int | None = None
    """The first task before which a later one started."""
    wrong: str | None = None
    """The first result that is not its task's own number."""

    def told(self) -> list[str]:
        counts = f"{self.waiting} waiting, {self.running} running, at most {self.peak} at once"
        return [f"{self.flood} has {counts}; calls pending: {self.pending}"]


LimitEvent: TypeAlias = (
    CommonEvent | Opened | Submitted | Batched | Started | Ended | Interrupted | Cancelled | Settled
    | ReportEvent | Flooded | Tallied
)  # fmt: skip
