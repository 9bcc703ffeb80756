"""The events of the limit layer."""

from typing import TypeAlias

from promisecheck.layers.limit.steps import BatchKind, How, Kind
from promisecheck.model.program import Name, Value
from promisecheck.model.trace import CommonEvent, Event, ReportEvent, State, TargetEvent


class Opened(Event, frozen=True):
    limiter: Name
    n: int
    wording = "{limiter} is made with a limit of {n}"


class Submitted(Event, frozen=True):
    """Logged before the call, as are `Batched`, `Cancelled` and `Flooded`."""

    call: Name
    limiter: Name
    task: Name
    wording = "{call} hands {task} to {limiter}"


class Batched(Event, frozen=True):
    call: Name
    kind: BatchKind
    n: int | None
    tasks: tuple[Name, ...]
    wording = "{call} = {kind}([{tasks}])"


class Started(TargetEvent, frozen=True):
    task: Name
    wording = "{task} starts"


class Ended(Event, frozen=True):
    """Logged before the target can know."""

    task: Name
    how: How
    value: Value
    wording = "{task} ends{how:: {how} {value}}"


class Interrupted(TargetEvent, frozen=True):
    """The target cancelled a task's promise. This overrides an `Ended` that came too late."""

    task: Name
    wording = "{task} is cancelled"


class Cancelled(Event, frozen=True):
    call: Name
    wording = "{call} is cancelled"


class Settled(TargetEvent, frozen=True):
    call: Name
    state: State
    value: Value = ""
    items: tuple[str, ...] | None = None
    """In place of `value`, the list that a batch gave. A record is `value 1` or `error 1`."""
    wording = "{call} settles{state:, {state} with {value}}{items:[{items}]}"


class Flooded(Event, frozen=True):
    flood: Name
    kind: Kind
    n: int | None
    size: int
    wording = "{flood} hands {size} tasks to a {kind}"


class Tallied(TargetEvent, frozen=True):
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
    wording = "{flood} has {waiting} waiting, {running} running, {peak} at most, {pending} pending"


LimitEvent: TypeAlias = (
    CommonEvent | Opened | Submitted | Batched | Started | Ended | Interrupted | Cancelled | Settled
    | ReportEvent | Flooded | Tallied
)  # fmt: skip
