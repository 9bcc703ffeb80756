"""The events of the pool layer. Home is the loop's thread, or else the one that made the pool."""

from typing import Literal, TypeAlias

from promisecheck.layers.pool.steps import Ending
from promisecheck.model.program import Name
from promisecheck.model.trace import CommonEvent, Event, State


class Opened(Event, frozen=True):
    size: int


class Submitted(Event, frozen=True):
    name: Name
    ending: Ending
    unseen: bool = False
    """The driver cannot see this task start or end."""


class Started(Event, frozen=True):
    name: Name
    running: int
    """How many tasks have started and not ended, this one included."""
    at_home: bool = False

    def told(self) -> list[str]:
        return [f"{self.name} starts on {'the loop' if self.at_home else 'a worker'}"]


class Ended(Event, frozen=True):
    """The work is about to return or throw."""

    name: Name


class Completed(Event, frozen=True):
    """A completion callback was called."""

    name: Name
    state: State
    value: str
    """`own` for just what the work returned or threw."""
    throws: bool
    at_home: bool = True

    def told(self) -> list[str]:
        own = "its result" if self.state == "fulfilled" else "its error"
        return [f"{self.name} is {self.state} with {own if self.value == 'own' else self.value}"]


class Cancelled(Event, frozen=True):
    name: Name


class Shut(Event, frozen=True):
    """The pool was told to take no more work."""


class Rested(Event, frozen=True):
    """An idle point: the loop answers, and each worker is at a closed gate or has nothing to do."""

    next: Name | None = None
    """The oldest task that has not started, and is not cancelled."""

    def told(self) -> list[str]:
        return ["idle"]


class Missing(Event, frozen=True):
    """The driver gave up waiting for something of a task."""

    name: Name
    awaited: Literal["start", "end", "completion"]

    def told(self) -> list[str]:
        return [f"{self.name} has no {self.awaited}"]


class Unresponsive(Event, frozen=True):
    """The driver gave up waiting for the loop."""

    def told(self) -> list[str]:
        return ["the loop does not answer"]


TaskEvent: TypeAlias = Submitted | Started | Ended | Completed | Cancelled | Missing
PoolEvent: TypeAlias = CommonEvent | TaskEvent | Opened | Shut | Rested | Unresponsive
