"""Small programs under a load, for the faults that need a size together with something else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, cycle
from random import Random
from typing import TypeAlias, get_args

from msgspec.structs import astuple, replace

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Name, Program, Step
from promisecheck.model.values import kind

Load: TypeAlias = Callable[[Program, int, Random], Iterator[Step]]
"""Gives the steps of a program, with a load of some size among them."""

SIZES = (4, 5, 8, 9, 16, 17, 17, 33, 33, 65, 65, 129, 257)
SPARE = "p1000"
"""No small program comes to this name."""


def _fans(size: int) -> Callable[[Name], Step]:
    numbers = count(1)
    return lambda of: s.Fan(f"tally{next(numbers)}", of, size)


def fans_ahead(program: Program, size: int, random: Random) -> Iterator[Step]:
    """Most promises get many handlers as soon as they are made."""
    fan = _fans(size)
    for step in program:
        yield step
        name = getattr(step, "id", "")
        if kind(name) == "p" and random.random() < 0.6:
            yield fan(name)


def fans_behind(program: Program, size: int, random: Random) -> Iterator[Step]:
    """Each handler is followed by many more on its promise."""
    fan = _fans(size)
    for step in program:
        yield step
        if isinstance(step, s.Derivation):
            yield fan(step.of)


def long_queue(program: Program, size: int, random: Random) -> Iterator[Step]:
    """Each turn and each handler begins by queueing many jobs."""
    fan = _fans(size)

    def busy(part: object) -> object:
        return replace(part, body=(fan(SPARE), *part.body)) if isinstance(part, s.Handler) else part

    yield from (s.Deferred(SPARE), s.Resolve(SPARE, "1000"), fan(SPARE))
    for step in program:
        yield type(step)(*map(busy, astuple(step)))
        if isinstance(step, Idle):
            yield fan(SPARE)


def long_chain(program: Program, size: int, random: Random) -> Iterator[Step]:
    """One handler gets its outcome from the far end of a chain."""
    derivations = [step for step in program if isinstance(step, s.Derivation)]
    chosen = random.choice(derivations) if derivations else None
    for step in program:
        if chosen and step is chosen:
            yield s.Chain(SPARE, chosen.of, random.choice(get_args(s.Link)), size)
            yield replace(chosen, of=SPARE)
        else:
            yield step


LOADS: tuple[Load, ...] = (fans_ahead, fans_behind, long_queue, long_chain)


def applied(
    loads: Sequence[Load], programs: Iterable[Program], random: Random
) -> Iterator[Program]:
    """Each program under one of the loads."""
    for load, program in zip(cycle(loads), programs):
        yield tuple(load(program, random.choice(SIZES), random))
