"""The events of tasks. Each task, wait and block begins, and then returns or raises."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from promisecheck.model.program import Name, Value
from promisecheck.model.trace import Event, TargetEvent

CANCELLED, TIMED_OUT = "Cancelled", "TimeoutError"
"""How a trace spells the library's own classes for these."""

Kind: TypeAlias = Literal[
    "task", "group", "timeout", "cancel_scope", "shield",
    "checkpoint", "sleep", "wait", "shield_call",
    "hold", "await_notice", "put", "get",
]  # fmt: skip


class Spawned(Event, frozen=True):
    """Logged before the call, which may start the task at once."""

    name: Name
    group: Name | None = None
    wording = "{name} is spawned{group: in {group}}"


class Refused(TargetEvent, frozen=True):
    name: Name
    wording = "{name} is refused"


class Began(Event, frozen=True):
    name: Name
    task: Name
    kind: Kind
    on: Name = ""
    """The event, the task or the primitive that it waits for."""
    ms: int = 0
    item: Value = ""
    nowait: bool = False
    wording = "{name} begins"


class BodyEnded(Event, frozen=True):
    """The program has come to the end of a block, which the library is now to leave."""

    name: Name
    exception: str = ""
    wording = "the body of {name} ends{exception: with {exception}}"


class Returned(TargetEvent, frozen=True):
    name: Name
    item: Value = ""
    wording = "{name} returns{item: {item}}"


class Raised(TargetEvent, frozen=True):
    name: Name
    exception: str
    """A group of exceptions is a sorted list, such as `[Cancelled, [error2], error1]`."""
    message: str = ""
    """Of an error in it that is the library's own."""
    wording = "{name} raises {exception}"


End: TypeAlias = Returned | Raised


class Cancelled(Event, frozen=True):
    """The program is about to cancel a task or a block."""

    name: Name
    native: bool = False
    wording = "{name} is cancelled{native: natively}"


class WasSet(Event, frozen=True):
    name: Name
    wording = "{name} is set"


class Clocked(Event, frozen=True):
    """Comes before the first event at each new time."""

    ms: int
    wording = "the time is {ms} ms"


class Collected(TargetEvent, frozen=True):
    kept: int
    churned: int
    wording = "the garbage is collected"


class Thrown(NamedTuple):
    """What an exception amounts to."""

    is_cancel: bool = False
    """It is one, or holds one."""
    errors: tuple[Value, ...] = ()
    """Its other leaves, sorted."""
    nesting: str = ""
    """How it is spelt without its cancels."""

    @property
    def wording(self) -> str:
        return f"raises {self.nesting or 'no error'}"


NOTHING = Thrown()


@lru_cache(maxsize=4096)
def thrown(exception: str) -> Thrown:
    leaves, groups = [], [list[str]()]
    for token in re.findall(r"[][]|[^][, ]+", exception):
        if token == "[":
            groups.append([])
        elif token != "]":
            leaves.append(token)
            if token != CANCELLED:
                groups[-1].append(token)
        elif len(groups) > 1 and (members := groups.pop()):
            groups[-1].append(grouped(members))
    errors = sorted(leaf for leaf in leaves if leaf != CANCELLED)
    return Thrown(CANCELLED in leaves, tuple(errors), "".join(groups[0]))


def grouped(members: list[str]) -> str:
    return f"[{', '.join(sorted(members))}]"
