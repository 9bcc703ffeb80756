"""The steps of tasks, on which the sync layer builds too.

The top level of a program runs in a task `main`, which nothing cancels and which waits only in
pauses. Names have no scope: a step on a task or a block that is not there yet does nothing.
"""

from typing import ClassVar, Literal, TypeAlias

from msgspec import field

from promisecheck.layers.core import steps as core
from promisecheck.model.program import Name, Node, Step, Value

Body: TypeAlias = tuple[Step, ...]
BlockKind: TypeAlias = Literal["scope", "timeout", "group"]
Catches: TypeAlias = Literal["errors", "cancels", "all"]
TICK = 250
"""Every duration is a multiple of so many milliseconds, which are exact as a float of seconds."""


class InTask(Step, frozen=True):
    """A step that may wait or raise, and so is not for `main`."""

    def fits_in(self, outer: Body) -> bool:
        return any(isinstance(step, Spawn) for step in outer)


class Checkpoint(InTask, frozen=True):
    """Let the other tasks run."""

    name: Name


class Sleep(InTask, frozen=True):
    name: Name
    ms: int


class Wait(InTask, frozen=True):
    """Wait until an event is set. An event is made when it is first named."""

    name: Name
    event: Name


class Set(Step, frozen=True):
    event: Name


class Raise(InTask, frozen=True):
    error: Value


class Spawn(Step, frozen=True):
    """Start a task in a group, or else one that belongs to none."""

    name: Name
    body: Body = ()
    group: Name | None = None


class ShieldCall(InTask, frozen=True):
    """Run the body as `task`, and wait for it through a shield, as `asyncio.shield` does."""

    name: Name
    task: Name
    body: Body = ()
    needs = ("shield_call",)


class Cancel(core.Cancel, frozen=True):
    name: Name = field(name="task")
    native: bool = False
    """By the means of the runtime under the library. It does nothing to a task in a group."""

    @property
    def needs(self) -> tuple[str, ...]:
        return ("cancel_natively",) if self.native else ()


class CancelBlock(core.Cancel, frozen=True):
    """A scope is made when it is first named, so it may be cancelled before it is entered."""

    name: Name = field(name="block")
    kind: BlockKind

    @property
    def needs(self) -> tuple[str, ...]:
        return (f"cancel_{self.kind}",)


class Block(InTask, frozen=True):
    """Runs a body within one of the library's context managers."""

    name: Name
    opener: ClassVar[str]
    """The part of an adapter that makes it."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.opener,)


class Group(Block, frozen=True):
    body: Body = ()
    opener = "task_group"


class Timeout(Block, frozen=True):
    ms: int
    body: Body = ()
    opener = "timeout"


class CancelScope(Block, frozen=True):
    body: Body = ()
    opener = "cancel_scope"


class Shield(Block, frozen=True):
    body: Body = ()
    opener = "shield"


class Cleanup(Node, frozen=True):
    body: Body = ()


class Try(InTask, frozen=True):
    """With `catches`, the cleanup is an `except` clause that swallows; without, a `finally`."""

    body: Body = ()
    catches: Catches | None = None
    cleanup: Cleanup = Cleanup()


class Churn(Step, frozen=True):
    """Spawn `size` children that end at once, and to which the program keeps no reference."""

    group: Name
    size: int
    needs = ("current_task",)


class Collect(Step, frozen=True):
    """Let the target go idle, run the garbage collector, and count what is left of a `Churn`."""

    needs = ("current_task",)

    def fits_in(self, outer: Body) -> bool:
        return not outer


TaskStep: TypeAlias = (
    core.CommonStep | core.PauseStep | Checkpoint | Sleep | Wait | Set | Raise | Spawn | Cancel
    | CancelBlock | Timeout | CancelScope | Shield | Try
)  # fmt: skip
GroupStep: TypeAlias = TaskStep | Group | ShieldCall | Churn | Collect
