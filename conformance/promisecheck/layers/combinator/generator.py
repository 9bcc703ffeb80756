"""Decodes choices into a promise program that also uses combinators and `finally`."""

from collections.abc import Sequence
from math import inf

from promisecheck.layers.combinator.rules import dialects, standard
from promisecheck.layers.combinator.steps import Combine, Finally, combinators_in
from promisecheck.layers.combinator.traits import ANY_LOSERS, INPUTS
from promisecheck.layers.promise.generator.futures import FutureGenerator
from promisecheck.layers.promise.generator.moves import MAX_DEPTH, Move, PromiseGenerator
from promisecheck.layers.promise.traits import CHAINING
from promisecheck.model.program import Name, Program, Value
from promisecheck.model.scope import Scope

FEW = (2, 2, 3, 1, 2, 3, 4, 0, 1, 2, 3, 2, 2, 3, 4, 5)
MANY = (6, 7, 8, 9, 10, 17)
"""How many inputs a combinator gets."""
ON_ANSWERING_TWICE = (standard.INPUT_COUNTS_ONCE, standard.INPUT_KEEPS_FIRST_ANSWER)
ON_CANCELLING = (dialects.CANCELLED_INPUT_FAILS, dialects.ALL_SETTLED_OUTLASTS_CANCEL)


class CombinatorGenerator:
    """Gives a generator of the promise layer a move of its own."""

    def __init__(self, scope: Scope) -> None:
        chaining = CHAINING.of(scope)
        base = self.base = PromiseGenerator(scope) if chaining == "new" else FutureGenerator(scope)
        self.combinators = combinators_in(scope.features)
        self.takes_any_input = INPUTS.of(scope) == "any"
        self.any_takes_over = ANY_LOSERS.of(scope) == "cancelled" or chaining == "in-place"
        # The promise layer's own search covers its oddities.
        base.may.resolve_with_self = base.may.return_self = base.may.taint = False
        base.may.pipe = False  # That would hide from the probe who won a race.
        base.may.adopt_by_hand &= not self.any_takes_over
        base.may.answer_twice &= scope.broken.isdisjoint(ON_ANSWERING_TWICE)
        base.may.cancel &= scope.broken.isdisjoint(ON_CANCELLING)
        self.own_moves = [self.combine] * 3 if self.combinators else []
        if "finally" in scope.features and chaining == "new":
            self.own_moves.append(self.finally_)
        base.moves = [
            Move(base.settle, (3, 5)),
            Move(self.own_move, (3, 5)),
            Move(base.then, (0, 1, 3)),
            Move(base.new_promise, (0, 1)),
            Move(base.idle, (0, 1, 2)),
            Move(base.settle_again, (0, 0, 0, 1)),
            Move(base.answer_later, (0, 1, 2)),
        ]

    def __call__(self, chunks: Sequence[bytes]) -> Program:
        self.has_own_move = False
        # The inputs of one move can need more choices than a chunk has.
        self.base.make_moves(chunks, lambda chunk: chunk + chunk[::-1] + chunk[1::2] + chunk[::2])
        if not self.has_own_move:
            self.own_move()
        return self.base.finish()

    def own_move(self) -> None:
        self.has_own_move = True
        self.base.pick(self.own_moves or [self.base.then])()

    def combine(self) -> None:
        base = self.base
        inputs: list[Value] = []
        for _ in range(base.pick(MANY if base.chance(5) else FEW)):
            inputs.append(base.pick(inputs) if inputs and base.chance(10) else self.input())
        name, combinator = base.name("p"), base.pick(self.combinators)
        if combinator == "any" and self.any_takes_over:
            inputs = [self.watched_input() for _ in inputs]
        base.steps.append(Combine(name, combinator, tuple(inputs)))
        base.declare(name, base.rank_above(*inputs))

    def watched_input(self) -> Name:
        """An input with no other use, and handlers that show what becomes of it."""
        base, name = self.base, self.base.private()
        base.attach_empty_handlers(name)
        if base.chance(25):
            base.steps.append(base.settling(name, base.next_call_fails(name)))
        return name

    def input(self) -> Value:
        base = self.base
        if self.takes_any_input and base.chance(15):
            return base.plain()
        if self.takes_any_input and base.chance(base.mix.adopting) and base.depth < MAX_DEPTH:
            return base.adoptable(inf)
        return base.promise() if base.chance(30) else base.fresh_promise(35)

    def finally_(self) -> None:
        of, callback = self.base.promise(), self.base.argument(missing=15)
        self.base.derive(Finally(self.base.name("p"), of, callback), callback)
