"""The things that a trace names, and what waiting for each of them may give by now."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from promisecheck.layers.executor.dialects import (
    CALLED,
    COLLECTIONS,
    NESTED,
    THENABLES,
    Dialect,
    declared,
)
from promisecheck.layers.executor.rules import bodies, yieldables
from promisecheck.layers.executor.steps import AN_ERROR, NO_ERROR, key
from promisecheck.model import values
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Outcome
from promisecheck.model.values import ANY_ERROR

WORD = re.compile(r"[^\s\[\]{},]+")
"""A value, or a key, in the spelling of a collection."""

COUNTS_ONCE = {"thenable": yieldables.THENABLE_COUNTS_ONCE, "thunk": yieldables.THUNK_COUNTS_ONCE}
GATHERING = (yieldables.LISTS_KEEP_ORDER, yieldables.DICTS_KEEP_KEYS)


class Unspecified(Exception):
    """The program has left what the rules cover, as a reduced one may."""


@dataclass(eq=False)
class Thing:
    """A promise, thenable or thunk; and the base of all else that can be waited for."""

    name: Name
    kind: str
    outcome: Outcome | None = None
    """Its first answer, or how its body ended."""
    rule: Rule | None = None
    """What is at stake, if the answer is of a special kind."""
    answered_at: int = 0
    """The index of the event that gave the first answer."""
    answers: int = 0
    once_only: bool = False
    """The rules do not say what waiting for it a second time gives."""
    unreadable: bool = False
    wanted: int = 0
    """How often it was yielded or returned, for the target to call or start."""
    started: int = 0
    delivered: int = 0


@dataclass(eq=False)
class Group(Thing):
    members: tuple[Value, ...] = ()

    def spelled(self, results: list[Value]) -> str:
        if self.kind == "list":
            return f"[{', '.join(results)}]"
        return f"{{{', '.join(f'{key(i)}: {result}' for i, result in enumerate(results))}}}"


@dataclass(eq=False, kw_only=True)
class Body(Thing):
    """That of a run has the kind `promise`, as its name is that of its promise."""

    dialect: Dialect
    arguments: tuple[Value, ...] | None = None
    """What it must be called with, if that is the program's choice."""
    waits_for: Value | None = None
    settled: bool = False
    caught: bool = False
    """Something has been thrown in."""
    sources: list[Thing] = field(default_factory=list)
    """All that it has waited for, any of which might answer again."""


class Fate(NamedTuple):
    rule: Rule
    outcomes: tuple[Outcome, ...] = ()
    """Any of these is right. There are none while it is pending."""
    overtaken: tuple[Outcome, ...] = ()
    """Failures that lost to another."""

    def allows(self, seen: Outcome) -> bool:
        return seen in self.outcomes or (
            _ANY_FAILURE in self.outcomes and seen.state == "rejected" and seen.value[:1].isupper()
        )

    @property
    def failed(self) -> bool:
        return bool(self.outcomes) and self.outcomes[0].state == "rejected"


_ANY_FAILURE = Outcome("rejected", ANY_ERROR)
_AWAITED_BY = {
    "foreign": yieldables.THENABLES_AWAITED,
    "thenable": yieldables.THENABLES_AWAITED,
    "thunk": yieldables.THUNKS_AWAITED,
    **dict.fromkeys(NESTED, yieldables.GENERATORS_NEST),
}


def called_back(arguments: tuple[Value, ...]) -> Outcome:
    """What a thunk's callback is told by these arguments."""
    error, *results = arguments or (values.UNDEFINED,)
    if error in NO_ERROR and len(results) > 1:
        return Outcome("fulfilled", f"[{', '.join(results)}]")
    if error in NO_ERROR:
        return Outcome("fulfilled", results[0] if results else values.UNDEFINED)
    if values.kind(error) in AN_ERROR:
        return Outcome("rejected", error)
    raise Unspecified


class Things(dict[Name, Thing]):
    def __init__(self, scope: Scope) -> None:
        self.bodies: dict[Name, Body] = {}
        self.shared: list[Body] = []
        """The runs of the wrapped function that runs have in common."""
        self.consumed = declared(scope).consumes
        self.unwrapped = declared(scope).unwraps or scope.features.isdisjoint({"co", "wrap"})

    def add(self, thing: Thing) -> None:
        self[thing.name] = thing
        if isinstance(thing, Body):
            self.bodies[thing.name] = thing

    def answer(self, thing: Thing, outcome: Outcome, now: int, rule: Rule | None = None) -> None:
        nests = not isinstance(thing, Body) and self.is_adoption(outcome)
        if nests and not (thing.kind == "thenable" and self.unwrapped):
            raise Unspecified
        if thing.outcome and thing.kind not in CALLED:
            raise Unspecified
        thing.answers += 1
        if thing.outcome is None:
            thing.outcome, thing.rule, thing.answered_at = outcome, rule, now

    def want(self, thing: Thing, body: Body) -> None:
        """The body has yielded or returned the thing, for the target to wait for."""
        if thing.wanted and (thing.once_only or self.consumed):
            raise Unspecified
        thing.wanted += 1
        body.sources.append(thing)
        if isinstance(thing, Body) and thing.kind.startswith("generator"):
            thing.dialect = body.dialect

    def kind(self, value: Value) -> str:
        return self[value].kind if value in self else values.kind(value)

    def leaves(self, value: Value, dialect: Dialect) -> Iterator[Value]:
        """All that yielding `value` waits for or passes through, collections included."""
        yield value
        group = self.get(value)
        if isinstance(group, Group) and group.kind in dialect.awaited:
            for member in group.members:
                if not dialect.treats_member(self.kind(member), group.kind == "dict"):
                    raise Unspecified
                yield from self.leaves(member, dialect)

    def opened(self, text: str, yielded: Value, dialect: Dialect) -> str:
        """Spell out the yielded collections with nothing to wait for: they need not be copied."""
        parts = set(self.leaves(yielded, dialect))

        def spelled(name: Value) -> str:
            group = self.get(name)
            if not isinstance(group, Group) or name not in parts:
                return name
            kinds = set(map(self.kind, self.leaves(name, dialect)))
            if kinds & (dialect.awaited - COLLECTIONS):
                return name
            return group.spelled([spelled(member) for member in group.members])

        return WORD.sub(lambda word: spelled(word[0]), text)

    def of_yield(self, value: Value, dialect: Dialect) -> Fate:
        kind = self.kind(value)
        match dialect.treats(kind):
            case "awaited":
                return self._awaited(self[value], dialect)
            case "returned":
                return Fate(yieldables.OTHER_VALUES_COME_BACK, (Outcome("fulfilled", value),))
            case "refused":
                outcomes = [Outcome("rejected", dialect.refusal)]
                if kind == "bare" and "dict" in dialect.awaited:
                    outcomes += [Outcome("fulfilled", "{}"), Outcome("fulfilled", value)]
                return Fate(yieldables.BAD_YIELD_THROWN_IN, tuple(outcomes))
        raise Unspecified

    def of_run(self, body: Body) -> Fate:
        if body.outcome is None:
            return Fate(bodies.PENDING_UNTIL_END)
        if self.is_adoption(body.outcome):
            return Fate(bodies.RETURNED_PROMISE_ADOPTED, self._final(body))
        rule = bodies.RETURN_FULFILS if body.outcome.state == "fulfilled" else bodies.THROW_REJECTS
        return Fate(rule, (body.outcome,))

    def is_adoption(self, outcome: Outcome) -> bool:
        return outcome.state == "fulfilled" and self.kind(outcome.value) in THENABLES

    def _final(self, thing: Thing) -> tuple[Outcome, ...]:
        outcome = thing.outcome
        if outcome and self.is_adoption(outcome):
            return self._final(self[outcome.value])
        return (outcome,) if outcome else ()

    def _awaited(self, thing: Thing, dialect: Dialect) -> Fate:
        if isinstance(thing, Group):
            return self._gathered(thing, dialect)
        outcomes = self._final(thing)
        if not outcomes:
            plain = bodies.WAITS
        elif outcomes[0].state == "fulfilled":
            plain = bodies.VALUES_SENT_IN
        else:
            plain = bodies.REJECTIONS_THROWN_IN
        return Fate(thing.rule or _AWAITED_BY.get(thing.kind, plain), outcomes)

    def _gathered(self, group: Group, dialect: Dialect) -> Fate:
        fates = [
            self._awaited(self[member], dialect)
            if self.kind(member) in dialect.awaited
            else Fate(yieldables.PLAIN_MEMBERS_KEPT, (Outcome("fulfilled", member),))
            for member in group.members
        ]
        failed = [(m, fate) for m, fate in zip(group.members, fates, strict=True) if fate.failed]
        complete = all(fate.outcomes for fate in fates)
        if failed and (complete or dialect.fails_fast):
            return self._failure(failed, dialect)
        if not complete:
            return Fate(yieldables.COLLECTIONS_WAIT_FOR_ALL)
        rule = yieldables.LISTS_KEEP_ORDER if group.kind == "list" else yieldables.DICTS_KEEP_KEYS
        results = [fate.outcomes[0].value for fate in fates]
        return Fate(rule, (Outcome("fulfilled", group.spelled(results)),))

    def _failure(self, failed: list[tuple[Name, Fate]], dialect: Dialect) -> Fate:
        """Members of different kinds take different numbers of jobs, so most races are open."""
        winners: list[Outcome] = []
        losers: list[Outcome] = []
        earliest = None
        for member, fate in failed:
            thing = self[member]
            loses = bool(winners) and not dialect.fails_fast
            if thing.kind == "promise" and not isinstance(thing, Body):
                loses |= earliest is not None and earliest < thing.answered_at
                earliest = min(thing.answered_at, earliest or thing.answered_at)
            (losers if loses else winners).extend(fate.outcomes)
        overtaken = tuple(loser for loser in losers if loser not in winners)
        return Fate(yieldables.MEMBER_FAILURE_THROWN_IN, tuple(winners), overtaken)
