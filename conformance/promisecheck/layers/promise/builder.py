"""Keeps the books of a promise program as it grows: which names each body sees, and their ranks.

Programs have no adoption cycle: every promise and thenable has a rank, and adopts only lower ones.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from promisecheck.layers.choices import Choices
from promisecheck.model.program import Name, Program, Step, Value


class Block(NamedTuple):
    """The steps of one body, and the names that they can see."""

    steps: list[Step]
    promises: list[Name]
    resolvable: list[Name]
    adoptable: list[Name]
    """Promises, foreign ones too, and thenables."""
    thenables: list[Name]


class Builder(Choices):
    focusing: int
    """How often, in percent, to pick the name that was picked last."""

    def start(self, chunk: bytes) -> None:
        super().start(chunk)
        self.block = Block([], [], [], [], [])
        self.depth = 0
        self.rank: dict[Name, float] = {}
        self.focus: Name | None = None

    def emit(self, step: Step) -> None:
        self.block.steps.append(step)

    def declare(self, name: Name, rank: float) -> Name:
        self.rank[name] = rank
        self.block.promises.append(name)
        self.block.adoptable.append(name)
        return name

    def rank_above(self, *values: Value) -> float:
        return max([self.rank.get(value, 0) for value in values], default=0) + 0.01

    def rank_below(self, limit: float) -> float:
        return self.byte() if limit == inf else limit - 1 - self.byte() % 8

    def enter(self) -> Block:
        outer = self.block
        self.block = Block([], *(names.copy() for names in outer[1:]))
        self.depth += 1
        return outer

    def leave(self, outer: Block) -> Program:
        body, self.block = self.block.steps, outer
        self.depth -= 1
        return tuple(body)

    def among(self, names: Sequence[Name]) -> Name:
        """One of `names`, often the one picked last: some faults need much on one promise."""
        if not (self.focus in names and self.chance(self.focusing)):
            self.focus = names[-1] if self.chance(30) else self.pick(names)
        assert self.focus
        return self.focus
