"""The tree of tasks and blocks that a trace builds, and the causes of cancels within it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from promisecheck.layers.group.events import Began, Kind, Thrown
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
    repeats: bool
    """It is level-triggered."""
    is_native: bool = False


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
    by_hand: bool = False
    """The program has cancelled it."""
    body: Thrown | None = None
    """How its body ended, once it has."""
    children: list["Task"] = field(default_factory=list)
    has_waited: bool = False
    """A child was still there when its body ended."""
    outcome: Thrown | None = None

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
    """Its group was certain to be cancelled when it was spawned."""
    is_shielded_call: bool = False
    wait: Wait | None = None
    waits: list[Wait] = field(default_factory=list)
    left: list[tuple[int, Frame]] = field(default_factory=list)
    """The blocks that it has left, each after the index of that event."""
    delivered: set[Cause] = field(default_factory=set)
    """One cancel may stand for several causes, so none of these is owed to it."""
    spent: set[Cause] = field(default_factory=set)
    """One cause for each cancel that it has raised."""
    carried: dict[Cause, Stage] = field(default_factory=dict)
    """What its latest cancel stood for, and how far each had come by then."""

    def __post_init__(self) -> None:
        self.task = self.top = self

    def is_owed(self, cause: Cause) -> bool:
        return cause.repeats or cause not in self.delivered


class Reach(NamedTuple):
    """The causes around one place in a task, innermost first."""

    seen: list[Cause]
    held: list[Cause]
    """Behind a shield."""
    leaking: list[Cause]
    """Of those, the ones that a shield need not hold: native, or on their way when it began."""


def reach(place: Frame, is_level: bool, holds_all: bool) -> Reach:
    """Under edge triggering a task sees nothing beyond its own group, which passes cancels on."""
    seen: list[Cause] = []
    held: list[Cause] = []
    shield, frame = None, place
    while True:
        is_own = frame.task is place.task
        if frame.causes:
            (held if shield else seen).extend(c for c in frame.causes if is_own or not c.is_native)
        if frame.kind == "shield":
            shield = frame
            if holds_all:
                seen, held = [], seen + held
        if not (frame.parent and (is_own or is_level)):
            break
        frame = frame.parent
    leaking = [
        c for c in held if c.is_native or (not c.repeats and shield and c.since < shield.since)
    ]
    return Reach(seen, held, leaking)
