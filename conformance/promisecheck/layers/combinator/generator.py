"""Decodes choices into a promise program that also uses combinators and `finally`."""

from math import inf
from typing import get_args

from promisecheck.layers.combinator import dialect_rules, rules
from promisecheck.layers.combinator.steps import Combinator, Combine, Finally
from promisecheck.layers.combinator.traits import ANY_LOSERS, INPUTS
from promisecheck.layers.promise.futures import FutureGenerator
from promisecheck.layers.promise.generator import MAX_DEPTH, Move, PromiseGenerator
from promisecheck.layers.promise.traits import CHAINING
from promisecheck.model.program import Name, Value
from promisecheck.model.scope import Scope

FEW = (2, 2, 3, 1, 2, 3, 4, 0, 1, 2, 3, 2, 2, 3, 4, 5)
MANY = (6, 7, 8, 9, 10, 17)
"""How many inputs a combinator gets."""


class CombinatorGenerator(PromiseGenerator):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.combinators: list[Combinator] = [
            name for name in get_args(Combinator) if name in scope.features
        ]
        # The promise layer's own search covers its oddities.
        self.may.resolve_with_self = self.may.return_self = self.may.taint = False
        self.may.answer_twice &= scope.broken.isdisjoint(
            (rules.INPUT_COUNTS_ONCE, rules.INPUT_KEEPS_FIRST_ANSWER)
        )
        self.takes_any_input = INPUTS.of(scope) == "any"
        self.any_takes_over = (
            ANY_LOSERS.of(scope) == "cancelled" or CHAINING.of(scope) == "in-place"
        )
        if self.any_takes_over:
            self.may.adopt_by_hand = False
        self.may.cancel &= scope.broken.isdisjoint(
            (dialect_rules.CANCELLED_INPUT_FAILS, dialect_rules.ALL_SETTLED_OUTLASTS_CANCEL)
        )
        self.own_moves = [self.combine] * 3 if self.combinators else []
        if "finally" in scope.features and CHAINING.of(scope) == "new":
            self.own_moves.append(self.finally_)
        self.moves = [
            Move(self.settle, (3, 5)),
            Move(self.own_move, (3, 5)),
            Move(self.then, (0, 1, 3)),
            Move(self.new_promise, (0, 1)),
            Move(self.idle, (0, 1, 2)),
            Move(self.settle_again, (0, 0, 0, 1)),
            Move(self.answer_later, (0, 1, 2)),
        ]

    def start(self, chunk: bytes) -> None:
        super().start(chunk)
        self.has_own_move = False

    def load(self, chunk: bytes) -> None:
        """The inputs of one move can need more choices than a chunk has."""
        super().load(chunk + chunk[::-1] + chunk[1::2] + chunk[::2])

    def finish(self) -> None:
        if not self.has_own_move:
            self.own_move()
        super().finish()

    def own_move(self) -> None:
        self.has_own_move = True
        self.pick(self.own_moves or [self.then])()

    def combine(self) -> None:
        inputs: list[Value] = []
        for _ in range(self.pick(MANY if self.chance(5) else FEW)):
            inputs.append(self.pick(inputs) if inputs and self.chance(10) else self.input())
        name, combinator = self.name("p"), self.pick(self.combinators)
        if combinator == "any" and self.any_takes_over:
            inputs = [self.watched_input() for _ in inputs]
        self.steps.append(Combine(name, combinator, tuple(inputs)))
        self.declare(name, self.rank_above(*inputs))

    def watched_input(self) -> Name:
        """An input with no other use, and handlers that show what becomes of it."""
        name = self.private()
        self.observe_idly(name)
        if self.chance(25):
            self.steps.append(self.settling(name, self.next_call_fails(name)))
        return name

    def input(self) -> Value:
        if self.takes_any_input and self.chance(15):
            return self.plain()
        if self.takes_any_input and self.chance(self.mix.adopting) and self.depth < MAX_DEPTH:
            return self.adoptable(inf)
        return self.promise() if self.chance(30) else self.fresh_promise(35)

    def finally_(self) -> None:
        of, callback = self.promise(), self.argument(missing=15)
        self.derive(Finally(self.name("p"), of, callback), callback)


class FutureCombinatorGenerator(CombinatorGenerator, FutureGenerator):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.pipes = False  # They would hide from the probe who won a race.
