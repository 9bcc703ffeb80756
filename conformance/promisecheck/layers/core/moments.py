"""The moments of a program that has run: the places for one more step, each with its time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import astuple, replace

from promisecheck.model.program import Name, Node, Program, Step
from promisecheck.model.trace import Event, Trace


class Times:
    """The index at which each thing first happened in a trace, or else `never`."""

    def __init__(self, trace: Trace) -> None:
        self.never = len(trace)
        self.idle_points = [at for at, event in enumerate(trace) if event.actor == "idle"]
        self._first = {(type(x), x.subject): at for at, x in reversed(list(enumerate(trace)))}

    def of(self, event: type[Event], subject: Name) -> int:
        return self._first.get((event, subject), self.never)

    def next_idle_point(self, after: int) -> int:
        return next((at for at in self.idle_points if at > after), self.never)


class Moment(NamedTuple):
    at: int
    """The index of the last event that is known to come before it."""
    program_with: Callable[[Step], Program]


def moments(
    program: Program,
    time_of: Callable[[Step, int], int],
    bodies_in: Callable[[Step, int], list[tuple[Any, int]]],
) -> Iterator[Moment]:
    """Each place after a step, and at the start of each body that ran.

    Given a step and the time before it, `time_of` gives the time after it, and `bodies_in` its
    nodes whose bodies ran, each with the time at which that began.
    """

    def insert(owner: Any, index: int, step: Step) -> Program:
        steps = owner.body if owner else program
        longer = (*steps[:index], step, *steps[index:])
        return _swapped(program, owner, replace(owner, body=longer)) if owner else longer

    def within(owner: Any, at: int) -> Iterator[Moment]:
        if owner:
            yield Moment(at, partial(insert, owner, 0))
        for index, step in enumerate(owner.body if owner else program, 1):
            for inner, begins in bodies_in(step, at):
                yield from within(inner, begins)
            at = time_of(step, at)
            yield Moment(at, partial(insert, owner, index))

    return within(None, -1)


def _swapped(part: Any, old: Node, new: Node) -> Any:
    if part is old:
        return new
    if isinstance(part, tuple):
        return tuple(_swapped(item, old, new) for item in part)
    return type(part)(*_swapped(astuple(part), old, new)) if isinstance(part, Node) else part
