"""Keeps track of a promise program as it grows: its names, and what is to become of them.

Programs have no adoption cycle: every promise and thenable has a rank, and adopts only lower ones.
"""

from collections.abc import Sequence
from math import inf
from typing import TypeAlias

from promisecheck.layers.core.choices import Choices
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.rules import adoption, dialects, handlers, state
from promisecheck.layers.promise.traits import can_be_given_to_reject, can_be_thrown
from promisecheck.model.program import Name, Program, Step, Value
from promisecheck.model.scope import Scope

Outside: TypeAlias = tuple[list[Step], int, int, int, int]
"""The steps around a body, and how many names of each sort there were before it."""


class Allowed:
    """What a program may ask of a target, given what it has and the rules that it has broken."""

    def __init__(self, scope: Scope) -> None:
        self.adopt_by_hand = scope.wants(state.RESOLVE_ADOPTS)
        self.construct = scope.wants(state.EXECUTOR_RUNS_AT_ONCE)
        self.make_resolved = scope.allows(state.STATIC_RESOLVE_FULFILS)
        self.make_rejected = scope.allows(state.STATIC_REJECT_REJECTS)
        self.cast = scope.allows(state.STATIC_RESOLVE_KEEPS_PROMISE)
        self.cast_own = scope.wants(state.STATIC_RESOLVE_KEEPS_PROMISE)
        self.adopt_foreign = scope.wants(adoption.ADOPTS_FOREIGN_PROMISE)
        self.recur = scope.wants(adoption.THENABLE_MAY_RECUR)
        self.taint = scope.wants(adoption.PRIMITIVES_ARE_PLAIN)
        self.pass_junk = scope.wants(handlers.NON_CALLABLE_IGNORED)
        self.resolve_with_self = scope.wants(adoption.SELF_RESOLVE_REJECTS)
        self.return_self = scope.wants(adoption.SELF_RETURN_REJECTS)
        self.reject_with_thenables = (
            scope.wants(state.THROWN_NOT_UNWRAPPED)
            and state.REASON_NOT_UNWRAPPED not in scope.broken
            and can_be_thrown("t1", scope)
        )
        self.answer_twice = scope.wants(adoption.FIRST_ANSWER_WINS)
        self.throw_from_getters = scope.wants(adoption.GETTER_THROW_REJECTS)
        self.settle_twice = state.SECOND_SETTLE_RETURNS not in scope.broken
        self.settle_from_thenables = scope.broken.isdisjoint(state.IGNORING_RULES)
        self.cancel = all(map(scope.wants, (dialects.CANCEL_SETTLES, dialects.LATE_CANCEL_IGNORED)))
        self.pipe = scope.wants(dialects.CHAINS_IN_PLACE)
        self.give_odd_reasons = dialects.ODD_REASON_NOT_LOST not in scope.broken
        self.throw_anything = all(can_be_thrown(value, scope) for value in ("1", *scope.values))


class Mix:
    """How much of each thing one program gets, as chances in percent."""

    def __init__(self, choices: Choices, may: Allowed) -> None:
        pick = choices.pick
        self.adopting = pick((0, 25, 45, 70))
        self.thenable_share = pick((0, 30, 60, 100))
        self.misbehaving = pick((0, 30, 70))
        self.failing = pick((0, 15, 30, 50, 50, 80, 100))
        self.nesting = pick((0, 20, 50))
        self.neglecting = pick((0, 0, 10, 35))
        self.focusing = pick((0, 30, 70))
        """Of picking the name that was picked last."""
        self.cancelling = pick((0, 0, 15, 40)) if may.cancel else 0
        follows = may.adopt_by_hand and not self.cancelling
        self.following = pick((0, 0, 0, 15, 50)) if follows else 0


class Builder(Choices):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.may = Allowed(scope)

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
