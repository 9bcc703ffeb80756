"""The steps of the limit layer."""

from typing import Literal, TypeAlias

from msgspec import field

from promisecheck.layers.core import steps as core
from promisecheck.model.program import Name, Node, Step, Value

BatchKind: TypeAlias = Literal["parallel", "gather"]
Kind: TypeAlias = Literal["limiter", "parallel", "gather"]
How: TypeAlias = Literal["ok", "fail", "throw", "cancel"]
"""A task's promise fulfils, rejects or is cancelled, or the task throws and returns none."""
ROUND_SIZES = (1, 2, 3, 4, 5, 6, 10, 20, 40, 70, 300, 1100)
"""No bisecting: the least size that overflows the driver's stack may fit a script's."""


class Ending(Node, frozen=True):
    how: How
    value: Value

    @property
    def needs(self) -> tuple[str, ...]:
        return ("cancel",) if self.how == "cancel" else ()


class Task(Node, frozen=True):
    """A function of no arguments. It runs `body`, and returns a promise for a `Finish` to settle.

    Its name is no `id`: a step may finish a task that has not been handed over yet, or never is.
    """

    name: Name
    ending: Ending | None = None
    """With one, the task is over as soon as it has started."""
    body: tuple["LimitStep", ...] = ()
    twin: Name | None = None
    """If that task is running, this one returns the very same promise."""


class Limiter(Step, frozen=True):
    id: Name
    n: int
    needs = ("limiter",)

    @property
    def weight(self) -> int:
        return self.n


class Submit(Step, frozen=True):
    """Hand a task to a limiter, and run `body` when the call settles."""

    id: Name
    limiter: Name
    task: Task
    body: tuple["LimitStep", ...] = ()

    @property
    def tasks(self) -> tuple[Task, ...]:
        return (self.task,)


class Batch(Step, frozen=True):
    """Call `parallel` or `gather`, and run `body` when the call settles."""

    id: Name
    kind: BatchKind
    n: int | None
    tasks: tuple[Task, ...] = ()
    body: tuple["LimitStep", ...] = ()
    one_function: bool = False
    """The list holds one function many times over, and each call of it is the next task."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.kind,) if self.n else (self.kind, "default_limit")

    @property
    def weight(self) -> int:
        return 1 + len(self.tasks) + (self.n or len(self.tasks) + 1)


CallStep: TypeAlias = Submit | Batch


class Finish(Step, frozen=True):
    """End a task: now if it is running, and otherwise as soon as it starts."""

    task: Name
    ending: Ending


class Cancel(core.Cancel, frozen=True):
    name: Name = field(name="call")
    needs = ("cancel",)


class CancelOwner(Step, frozen=True):
    """Cancel the call that this task was handed to, if that has returned.

    A task's name has no scope, so with this a body can cancel a call that is made after its own.
    """

    task: Name
    needs = ("cancel_owner",)


class Soon(Step, frozen=True):
    """Run `body` some jobs from now, in the midst of whatever the target is doing by then."""

    jobs: int
    body: tuple["LimitStep", ...] = ()

    @property
    def weight(self) -> int:
        return self.jobs


class Abandon(Step, frozen=True):
    """Reject a promise that nothing handles, to learn whether the target reports that."""


class Flood(Step, frozen=True):
    """Hand over `size` tasks, which end with their own numbers once they are released."""

    id: Name
    kind: Kind
    n: int | None
    size: int
    failing: bool = False
    last_differs: bool = False
    """Task number `size` goes the other way than `failing` says."""
    pace: Literal["settled", "next_job", "throw"] = "settled"
    """How a task ends that was released before it started."""
    sizes_to_try = ROUND_SIZES

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.kind,) if self.n else (self.kind, "default_limit")

    @property
    def weight(self) -> int:
        return self.size + (self.n or 0)


class Refill(Step, frozen=True):
    """Hand more tasks to the limiter of a flood."""

    flood: Name
    size: int
    sizes_to_try = ROUND_SIZES


class Release(Step, frozen=True):
    """Let `count` more tasks of a flood end, or all that it has so far."""

    flood: Name
    count: int | None = None
    newest_first: bool = False


LimitStep: TypeAlias = (
    core.CommonStep | Limiter | Submit | Batch | Finish | Cancel | CancelOwner | Soon
    | Abandon | Flood | Refill | Release | core.PauseStep
)  # fmt: skip
