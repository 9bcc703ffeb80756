"""Finds the rule at the root of a wrong outcome, which may lie far upstream of where it showed."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from promisecheck.layers.core.monitor import Broken
from promisecheck.layers.promise.events import Probed
from promisecheck.layers.promise.fates import Fate, Fates
from promisecheck.layers.promise.rules import adoption, handlers
from promisecheck.model.observation import (
    Observation,
    Outcomes,
)
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Outcome


class Doubt(NamedTuple):
    """A handler that did not do what the fate of its promise called for."""

    fate: Fate
    seen: Outcome | None
    rule: Rule
    """To blame if the promise itself turns out to be right."""
    observation: Observation
    at: int


def ended(name: Name | None, expected: Outcome | None, *observed: Outcome | None) -> Outcomes:
    """What the probe saw of a promise."""
    return Outcomes(Probed.named(name or ""), (expected,), tuple(filter(None, observed)))


def check_outcomes(fates: Fates, probed: Mapping[Name, Outcome | None]) -> None:
    """Raise for a promise with a wrong outcome whose sources are all right."""
    wrong = [fate for name, fate in fates.promises.items() if probed.get(name) != fate.outcome]
    for fate in wrong:
        if not any(source in wrong for source in upstream(fate)):
            observed = probed.get(fate.name or "")
            rule = _attempt_taken(fates, fate, observed) or fate.rule_broken_by(observed)
            if rule is fate.rule and fate.not_unwrapped and fate.outcome:
                rule = fate.not_unwrapped if fates.may_have_adopted(fate.outcome.value) else rule
            if any(thenable.recurred for thenable in fate.thenables):
                rule = adoption.THENABLE_MAY_RECUR
            raise Broken(rule, ended(fate.name, fate.outcome, observed))


def explain(fates: Fates, doubt: Doubt) -> Broken:
    """The violation behind a doubt, in a trace in which every promise ended as it should."""
    rule = _attempt_taken(fates, doubt.fate, doubt.seen) if doubt.seen else None
    if rule is None and doubt.rule is handlers.HANDLERS_WAIT:
        early = (fate.rule_broken_early() for fate in (doubt.fate, *upstream(doubt.fate)))
        rule = next(filter(None, early), None)
    return Broken(rule or doubt.rule, doubt.observation, doubt.at)


def upstream(fate: Fate) -> Iterator[Fate]:
    seen, queue = {fate}, [fate]
    for current in queue:
        for source in current.sources:
            if source not in seen:
                seen.add(source)
                queue.append(source)
                yield source


def _attempt_taken(fates: Fates, fate: Fate, observed: Outcome | None) -> Rule | None:
    """The rule that says to ignore the attempt which `observed` came from, if there is one."""
    # Being pending is too common to be traced further than the promise itself.
    for suspect in (fate, *upstream(fate)) if observed else (fate,):
        if suspect.rule_broken_early():
            break  # A combinator answers for what it makes of its inputs.
        for attempt in (*suspect.ignored, *suspect.answers_ignored()):
            if fates.outcome_if_taken(attempt) == observed:
                return attempt.rule
    return None
