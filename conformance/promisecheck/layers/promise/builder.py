"""Keeps the books of a promise program as it grows: its names, and what is to become of them.

Programs have no adoption cycle: every promise and thenable has a rank, and adopts only lower ones.
"""

from collections.abc import Sequence
from math import inf
from typing import TypeAlias

from promisecheck.layers.core.choices import Choices
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.grammar import can_be_given_to_reject, can_be_thrown
from promisecheck.layers.promise.leeway import Leeway
from promisecheck.layers.promise.mix import Mix
from promisecheck.model.program import Name, Program, Step, Value
from promisecheck.model.scope import Scope

Outside: TypeAlias = tuple[list[Step], int, int, int, int]
"""The steps around a body, and how many names of each sort there were before it."""


class Builder(Choices):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.may = Leeway(scope)

    def start(self, chunk: bytes) -> None:
        super().start(chunk)
        if self.chance(15):  # So that one object stands in several places.
            self.favourite = self.name(self.pick(("error", "object")))
        self.mix = Mix(self, self.may)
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
        self.foreign: set[Name] = set()
        self.constructed: set[Name] = set()
        self.adopters: set[Name] = set()
        self.used: set[Name] = set()
        """Promises whose resolving functions some step calls, and thenables that one answers."""
        self.fails: dict[Value, bool] = {}
        """Whether a promise or thenable is meant to be rejected, where that is easy to tell."""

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
        if not (self.focus in names and self.chance(self.mix.focusing)):
            self.focus = names[-1] if self.chance(30) else self.pick(names)
        assert self.focus
        return self.focus

    def next_call_fails(self, name: Name) -> bool:
        """Note a call for a promise or thenable. The first goes the way that it was meant to."""
        meant = None if name in self.used else self.fails.get(name)
        self.used.add(name)
        return self.chance(self.mix.failing) if meant is None else meant

    def throwable(self, value: Value) -> Value:
        if self.may.throw_anything or can_be_thrown(value, self.scope):
            return value
        return self.name("error")

    def will_cancel(self, promise: Name) -> bool:
        """Not one with an executor, which may be running before its promise exists."""
        return promise not in self.constructed and self.chance(self.mix.cancelling)

    def settling(self, promise: Name, fails: bool) -> Step:
        """A step that settles a promise directly."""
        if self.mix.cancelling and self.will_cancel(promise):
            return s.Cancel(promise)
        value = self.plain()
        if not fails:
            return s.Resolve(promise, value)
        if self.may.throw_anything or (
            self.may.give_odd_reasons and can_be_given_to_reject(value, self.scope)
        ):
            return s.Reject(promise, value)
        return s.Reject(promise, self.throwable(value))
