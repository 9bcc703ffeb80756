"""The ways in which only a program with combinators can be made large."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from msgspec.structs import replace

from promisecheck.layers.combinator.steps import Combine
from promisecheck.layers.promise.shapes.enlargements import (
    SPARE,
    Enlargement,
    copies,
    one_of,
    with_bodies,
)
from promisecheck.layers.promise.steps import Deferred, Reject
from promisecheck.model.program import Program, Repeat, Step

REJECTED = "p1001"


def padded(program: Program, size: int, random: Random) -> Iterator[Step]:
    """Each list of inputs is filled up with some that do not decide the result."""

    def pad(steps: Program) -> Iterator[Step]:
        for step in steps:
            if isinstance(step, Combine):
                shared = {"race": SPARE, "any": REJECTED}.get(step.combinator)
                padding = (shared or str(1000 + index) for index in range(size - len(step.inputs)))
                place = random.choice((0, len(step.inputs)))
                yield replace(step, inputs=(*step.inputs[:place], *padding, *step.inputs[place:]))
            else:
                yield with_bodies(step, pad)

    yield from (Deferred(SPARE), Deferred(REJECTED), Reject(REJECTED, "1001"), *pad(program))


def repeated(program: Program, size: int, random: Random) -> Iterator[Step]:
    """One call is made again and again, on the same inputs or with its last result as the first."""
    chosen, nesting = one_of(Combine, program, random), random.random() < 0.5
    for step in program:
        yield step
        if chosen and step is chosen:
            again = list(copies(chosen, size))
            if nesting:
                for last, copy in pairwise((chosen, *again)):
                    yield replace(copy, inputs=(last.id, *copy.inputs[1:]))
            else:
                yield Repeat(len(again), (again[0],))


OWN_ENLARGEMENTS: tuple[Enlargement, ...] = (padded, padded, repeated)
