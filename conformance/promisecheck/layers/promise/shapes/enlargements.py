"""Small programs made large, for the faults that need a size together with something else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, cycle, pairwise, product
from random import Random
from typing import TypeAlias, TypeVar, get_args

from msgspec.structs import astuple, replace

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Name, Program, Step, map_texts, nodes
from promisecheck.model.values import kind

S = TypeVar("S", bound=Step)
Enlargement: TypeAlias = Callable[[Program, int, Random], Iterator[Step]]
"""Gives the steps of a program, with some number of others among them."""

SIZES = (4, 5, 8, 9, 16, 17, 17, 33, 33, 65, 65, 129, 257)
MOST_COPIES = 17
"""Unlike a fan or a chain, each copy of a step is logged and judged."""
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
        if kind(name) == "p" and not getattr(step, "foreign", False) and random.random() < 0.6:
            yield fan(name)


def fans_behind(program: Program, size: int, random: Random) -> Iterator[Step]:
    """Each handler is followed by many more on its promise."""
    fan = _fans(size)
    for step in program:
        yield step
        if isinstance(step, s.Derivation):
            yield fan(step.of)


def with_bodies(step: Step, change: Callable[[Program], Iterable[Step]]) -> Step:
    """The step, with the body of each of its handlers changed."""
    parts = (
        replace(part, body=tuple(change(part.body))) if isinstance(part, s.Handler) else part
        for part in astuple(step)
    )
    return type(step)(*parts)


def long_queue(program: Program, size: int, random: Random) -> Iterator[Step]:
    """Each turn and each handler begins by queueing many jobs."""
    fan = _fans(size)
    yield from (s.Deferred(SPARE), s.Resolve(SPARE, "1000"), fan(SPARE))
    for step in program:
        yield with_bodies(step, lambda body: (fan(SPARE), *body))
        if isinstance(step, Idle):
            yield fan(SPARE)


def long_chain(program: Program, size: int, random: Random) -> Iterator[Step]:
    """One handler gets its outcome from the far end of a chain."""
    chosen = one_of(s.Derivation, program, random)
    for step in program:
        if chosen and step is chosen:
            yield s.Chain(SPARE, chosen.of, random.choice(get_args(s.Link)), size)
            yield replace(chosen, of=SPARE)
        else:
            yield step


def stacked(program: Program, size: int, random: Random) -> Iterator[Step]:
    """One step is done again and again, each time on the promise that it made last."""
    chosen = one_of(s.Derivation, program, random)
    for step in program:
        yield step
        if chosen and step is chosen:
            for last, copy in pairwise((chosen, *copies(chosen, size))):
                yield replace(copy, of=last.id)


def one_of(sort: type[S], program: Program, random: Random) -> S | None:
    steps = [step for step in program if isinstance(step, sort)]
    return random.choice(steps) if steps else None


def copies(step: S, size: int) -> Iterator[S]:
    """They have names of their own for what the step makes, and share all else."""
    own = {getattr(node, "id", None) for node in nodes(step)}

    def renamed(number: int, text: str) -> str:
        return f"{text}{number:04}" if text in own else text

    for number in range(1, min(size, MOST_COPIES) + 1):
        yield map_texts(step, partial(renamed, number))


ENLARGEMENTS: tuple[Enlargement, ...] = (fans_ahead, fans_behind, long_queue, long_chain, stacked)


def enlarged(
    ways: Sequence[Enlargement], programs: Iterable[Program], random: Random
) -> Iterator[Program]:
    """Each program in one of the ways."""
    for enlarge, program in zip(cycle(ways), programs):
        yield tuple(enlarge(program, random.choice(SIZES), random))


def with_each_fan(programs: Iterable[Program], random: Random) -> Iterator[Program]:
    """For programs that matter too much to leave the way to chance."""
    for program, enlarge in product(programs, (fans_ahead, fans_behind, long_queue)):
        yield tuple(enlarge(program, 65, random))
