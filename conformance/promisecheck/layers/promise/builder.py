"""Keeps the books of a promise program as it grows: which names each body sees, and their ranks.

Programs have no adoption cycle: every promise and thenable has a rank, and adopts only lower ones.
"""

from collections.abc import Sequence
from math import inf
from typing import TypeAlias

from promisecheck.layers.choices import Choices
from promisecheck.model.program import Name, Program, Step, Value

Outside: TypeAlias = tuple[list[Step], int, int, int, int]
"""The steps around a body, and how many names of each sort there were before it."""


class Builder(Choices):
    focusing: int
    """How often, in percent, to pick the name that was picked last."""

    def start(self, chunk: bytes) -> None:
        super().start(chunk)
        self.steps: list[Step] = []
        # The names that the body at hand can see.
        self.promises: list[Name] = []
        self.resolvable: list[Name] = []
        self.adoptables: list[Name] = []
        """Promises, foreign ones too, and thenables."""
        self.thenables: list[Name] = []
        self.depth = 0
        self.rank: dict[Name, float] = {}
        self.focus: Name | None = None

    def emit(self, step: Step) -> None:
        self.steps.append(step)

    def declare(self, name: Name, rank: float) -> Name:
        self.rank[name] = rank
        self.promises.append(name)
        self.adoptables.append(name)
        return name

    def rank_above(self, *values: Value) -> float:
        highest = -inf if values else 0.0
        for value in values:
            if (rank := self.rank.get(value, 0)) > highest:
                highest = rank
        return highest + 0.01

    def rank_below(self, limit: float) -> float:
        return self.byte() if limit == inf else limit - 1 - self.byte() % 8

    def enter(self) -> Outside:
        steps, self.steps = self.steps, []
        self.depth += 1
        return (
            steps,
            len(self.promises),
            len(self.resolvable),
            len(self.adoptables),
            len(self.thenables),
        )

    def leave(self, outside: Outside) -> Program:
        body = self.steps
        self.steps, promises, resolvable, adoptables, thenables = outside
        self.depth -= 1
        if body:
            del self.promises[promises:], self.resolvable[resolvable:]
            del self.adoptables[adoptables:], self.thenables[thenables:]
        return tuple(body)

    def among(self, names: Sequence[Name]) -> Name:
        """One of `names`, often the one picked last: some faults need much on one promise."""
        if not (self.focus in names and self.chance(self.focusing)):
            self.focus = names[-1] if self.chance(30) else self.pick(names)
        assert self.focus
        return self.focus
