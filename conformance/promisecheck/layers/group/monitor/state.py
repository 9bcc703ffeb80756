"""The tree of tasks and blocks that a trace builds, and the causes of cancels within it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from promisecheck.layers.group.events import Began, Kind, Thrown
from promisecheck.layers.group.rules import NATIVE_CANCEL_IS_KEPT
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule


class Stage(IntEnum):
    """How far a cause has come. A library may take some turns to act on one."""

    POSSIBLE = auto()
    DUE = auto()
    """It is certain from the next idle point on."""
    CERTAIN = auto()


@dataclass(slots=True, eq=False)
class Cause:
    """A reason to raise a cancel: a request, a deadline that has passed, or a group's failure."""

    rule: Rule
    """The one that says that it is delivered."""
    owner: "Frame"
    since: int
    stage: Stage
    repeats: bool = False
    """It is level-triggered."""
    is_direct: bool = False
    """It does not come through scopes, so it is for one task, and no shield need hold it."""

    @property
    def is_native(self) -> bool:
        return self.rule is NATIVE_CANCEL_IS_KEPT


@dataclass(slots=True, eq=False)
class Frame:
    """A block, or the whole of a task."""

    name: Name
    kind: Kind
    since: int
    parent: "Frame | None"
    """For the whole of a task, its group."""
    task: "Task" = field(init=False)
    causes: list[Cause] = field(default_factory=list)
    deadline: int | None = None
    has_expired: bool = False
    by_hand: bool = False
    """The program has cancelled it."""
    body: Thrown | None = None
    """How its body ended, once it has."""
    body_until: int = 0
    children: list["Task"] = field(default_factory=list)
    has_waited: bool = False
    """A child was still there when its body ended."""
    outcome: Thrown | None = None

    @property
    def outside(self) -> "Frame":
        """What a block stands in."""
        assert self.parent
        return self.parent

    def outwards(self) -> Iterator["Frame"]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent


@dataclass(slots=True, eq=False)
class Wait:
    began: Began
    task: "Task"
    since: int
    time: int
    doomed_by: Cause | None = None
    """What a checkpoint has to raise."""
    is_due: bool = False
    until: int = 0


@dataclass(slots=True, eq=False)
class Task(Frame):
    top: Frame = field(init=False)
    """Its innermost block."""
    has_started: bool = False
    is_late: bool = False
    """It was spawned into a group that was being cancelled."""
    must_be_refused: bool = False
    caller: Wait | None = None
    """For the task of a shielded call, that call."""
    wait: Wait | None = None
    waits: list[Wait] = field(default_factory=list)
    left: list[tuple[int, Frame]] = field(default_factory=list)
    """The blocks that it has left, each after the index of that event."""
    delivered: set[Cause] = field(default_factory=set)
    """One cancel may stand for several causes, so none of these is owed to it."""
    spent: dict[Cause, int] = field(default_factory=dict)
    """One cause for each cancel that it has raised, with the index of that event."""
    carried: dict[Cause, bool] = field(default_factory=dict)
    """What its latest cancel may stand for, each with whether it surely does."""

    def __post_init__(self) -> None:
        self.task = self.top = self

    def is_owed(self, cause: Cause) -> bool:
        return cause.repeats or cause not in self.delivered

    def carry(self, causes: Iterable[Cause], is_from_wait: bool) -> None:
        """A block's exit may merge a request into its cancel, or leave it for the next wait."""
        for cause in filter(self.is_owed, causes):
            self.carried[cause] = is_from_wait and cause.stage is Stage.CERTAIN
            self.delivered.add(cause)

    def left_since(self, cause: Cause) -> list[Frame]:
        """The latest first."""
        return [block for index, block in reversed(self.left) if index > cause.since]


class Reach(NamedTuple):
    """The causes around one place in a task, innermost first."""

    seen: list[Cause]
    held: list[Cause]
    """Behind a shield."""
    leaking: list[Cause]
    """Of those, the ones that a shield need not hold: direct, or on their way when it began."""

    def unspent_by(self, task: Task) -> list[Cause]:
        return [cause for cause in (*self.seen, *self.leaking) if cause not in task.spent]


def reach(place: Frame, is_level: bool, holds_all: bool) -> Reach:
    """Under edge triggering a task sees nothing beyond its own group, which passes cancels on."""
    seen: list[Cause] = []
    held: list[Cause] = []
    shield = None
    for frame in place.outwards():
        is_own = frame.task is place.task
        for cause in frame.causes:
            if is_own or not cause.is_direct:
                (held if shield else seen).append(cause)
        if frame.kind == "shield":
            shield = frame
            if holds_all:
                seen, held = [], seen + held
        if not (is_own or is_level):
            break
    return Reach(seen, held, [cause for cause in held if shield and _may_leak(cause, shield)])


def _may_leak(cause: Cause, shield: Frame) -> bool:
    return cause.is_direct or (not cause.repeats and cause.since < shield.since)
