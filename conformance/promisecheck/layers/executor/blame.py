"""Chooses the rule that answers for what a body does, as most programs touch several."""

from collections.abc import Iterator

from promisecheck.layers.executor.dialects import NESTED, Dialect
from promisecheck.layers.executor.fates import (
    COUNTS_ONCE,
    GATHERING,
    WORD,
    Body,
    Fate,
    Group,
    Things,
)
from promisecheck.layers.executor.rules import bodies, host, yieldables
from promisecheck.model.program import Value
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Outcome
from promisecheck.model.values import kind

EVERYDAY_RULES = frozenset(
    {
        bodies.VALUES_SENT_IN,
        bodies.REJECTIONS_THROWN_IN,
        bodies.WAITS,
        bodies.RETURN_FULFILS,
        bodies.THROW_REJECTS,
        bodies.PENDING_UNTIL_END,
    }
)
"""Every body needs these, so they leave the blame to what is special about one."""


class Blame:
    def __init__(self, things: Things, scope: Scope) -> None:
        self.things, self.broken = things, scope.broken

    def at_stake(self, body: Body, rule: Rule) -> Iterator[Rule]:
        """All that a body keeps by keeping `rule` now."""
        yield rule
        yield from self._peculiarities(body)
        if body.caught and body.waits_for is not None:
            yield bodies.GOES_ON_AFTER_ERROR

    def for_body(self, body: Body, rule: Rule) -> Rule:
        """What is special about a body is the first suspect, unless `rule` is known to break."""
        if rule in self.broken:
            return rule
        if body.caught and body.waits_for is not None and rule in EVERYDAY_RULES:
            rule = bodies.GOES_ON_AFTER_ERROR
        return next(self._peculiarities(body), rule)

    def for_start(self, body: Body) -> Rule:
        nested = body.kind in NESTED
        return yieldables.GENERATORS_NEST if nested else self.for_body(body, bodies.STARTS_AT_ONCE)

    def for_resumption(self, body: Body, yielded: Value, fate: Fate, seen: Outcome) -> Rule:
        """The body was resumed with `seen`, which its fate does not allow."""
        if seen in fate.overtaken:
            return self.for_body(body, yieldables.FIRST_FAILURE_WINS)
        special = fate.rule in GATHERING and self._for_results(yielded, body.dialect, seen.value)
        return self.for_body(body, special or fate.rule)

    def for_meddling(self) -> Rule:
        """The target called or ran something that it should have passed on or refused."""
        passing = (yieldables.OTHER_VALUES_COME_BACK, yieldables.BAD_YIELD_THROWN_IN)
        suspects = (fate.rule for _, fate, _ in self.owed_resumptions() if fate.rule in passing)
        return next(suspects, bodies.RETURN_FULFILS)

    def for_error(self) -> Rule:
        """An error out of nowhere most likely comes from a special yield that is under way."""
        not_about_errors = EVERYDAY_RULES | {yieldables.BARE_OBJECT_NEVER_HANGS}
        suspects = (rule for _, _, rule in self.owed_resumptions() if rule not in not_about_errors)
        return next(suspects, host.NEVER_CRASHES)

    def owed_resumptions(self) -> Iterator[tuple[Body, Fate, Rule]]:
        """Each body that has waited long enough, with the rule that breaks if it goes on so."""
        for body in self.things.bodies.values():
            if body.waits_for is None:
                continue
            fate = self.things.of_yield(body.waits_for, body.dialect)
            if is_refused_bare(body.waits_for, body.dialect):
                yield body, fate, yieldables.BARE_OBJECT_NEVER_HANGS
            elif fate.outcomes:
                yield body, fate, self.for_body(body, fate.rule)

    def _for_results(self, collection: Value, dialect: Dialect, results: Value) -> Rule | None:
        things, words = self.things, WORD.findall(results)
        leaves = list(things.leaves(collection, dialect))
        if any(leaf in words and isinstance(things.get(leaf), Group) for leaf in leaves):
            return yieldables.COLLECTIONS_LEFT_INTACT
        if any(leaf not in words and things.kind(leaf) not in dialect.awaited for leaf in leaves):
            return yieldables.PLAIN_MEMBERS_KEPT
        return None

    def _peculiarities(self, body: Body) -> Iterator[Rule]:
        """The rules for what is special about the body's past."""
        for source in body.sources:
            if source.answers > 1 and source.started:
                yield COUNTS_ONCE[source.kind]
        if len(self.things.shared) > 1 and body in self.things.shared:
            yield bodies.WRAP_IS_REUSABLE


def is_refused_bare(yielded: Value, dialect: Dialect) -> bool:
    """Whether the target has to describe, in an error, an object that cannot describe itself."""
    return dialect.others == "refused" and kind(yielded) == "bare"
