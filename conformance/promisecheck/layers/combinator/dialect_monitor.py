"""Judges the combinators of a target that has traits, cancellation, or futures without `then`."""

from itertools import takewhile

from msgspec.structs import replace

from promisecheck.layers.combinator import dialect_rules as dialects
from promisecheck.layers.combinator import traits
from promisecheck.layers.combinator.combinations import Combination, collected
from promisecheck.layers.combinator.events import Combined, CombinedMany
from promisecheck.layers.combinator.monitor import CombinatorMonitor
from promisecheck.layers.promise.blame import ended
from promisecheck.layers.promise.dialect_monitor import DialectMonitor
from promisecheck.layers.promise.events import Probed, Settling
from promisecheck.layers.promise.fates import Fate
from promisecheck.layers.promise.rules.dialects import CANCEL_SETTLES
from promisecheck.layers.promise.traits import ADOPTION
from promisecheck.model.rule import Judgement, Rule, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled, Outcome, Threw, Trace
from promisecheck.model.traits import departures
from promisecheck.model.values import ANY_ERROR, CANCELLED, kind


class PatientAll(Combination):
    """Reports a failure only when every input has settled, so its inputs never race."""

    def contenders(self) -> list[Fate]:
        return []

    def rule_broken_early(self) -> Rule:
        return self.behaviour.decided if self._failures() else self.behaviour.waits

    def take(self, outcome: Outcome) -> None:
        self.missing -= 1
        if failures := self._failures():
            self.rule = self.behaviour.decided
            if not self.missing:
                self.decide(failures[0])
        elif not self.missing:
            self.rule = self.behaviour.complete
            self.complete()

    def _failures(self) -> list[Outcome]:
        outcomes = (each.outcome for each in self.sources)
        return [outcome for outcome in outcomes if outcome and outcome.state == "rejected"]


class BareAllSettled(Combination):
    def result(self, outcomes: list[Outcome]) -> Outcome | None:
        return collected("all", outcomes)


class PendingAny(Combination):
    def result(self, outcomes: list[Outcome]) -> Outcome | None:
        return super().result(outcomes) if outcomes else None


VARIANTS = {
    "all": (traits.ALL_FAILURE, PatientAll),
    "allSettled": (traits.ALL_SETTLED_ENTRIES, BareAllSettled),
    "any": (traits.EMPTY_ANY, PendingAny),
}


class DialectCombinatorMonitor(DialectMonitor, CombinatorMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.complete &= not any(departures(traits.OWN_TRAITS, scope))

    def judge(self, trace: Trace) -> Judgement:
        first = trace[0]
        plain = isinstance(first, Combined) and any(kind(each) != "p" for each in first.inputs)
        if plain and traits.INPUTS.of(self.scope) == "promises":
            return _judge_refusal(trace)
        return super().judge(trace)

    def stakes(self) -> list[Rule]:
        by_program = {each for each in self.cancelled if each.rule is CANCEL_SETTLES}
        return super().stakes() + [
            dialects.ALL_SETTLED_OUTLASTS_CANCEL
            if fate.combinator == "allSettled"
            else dialects.CANCELLED_INPUT_FAILS
            for fate in self.own_fates
            if isinstance(fate, Combination) and by_program.intersection(fate.sources)
        ]

    def kind_of_combination(self, event: Combined) -> type[Combination]:
        if event.combinator in VARIANTS:
            trait, variant = VARIANTS[event.combinator]
            if trait.of(self.scope) != trait.default:
                return variant
        return Combination

    def on_combined(self, event: Combined) -> None:
        super().on_combined(event)
        result = self.undecided[-1]
        result.adopts_thenables = traits.INPUTS.of(self.scope) == ADOPTION.of(self.scope) == "any"

        def cancel_losers(_: Outcome) -> None:
            for loser in result.sources:
                if loser.first is None and loser.outcome is None and not self._escapes(loser):
                    self.cancel(loser, dialects.ANY_CANCELS_LOSERS)

        if event.combinator == "any":
            if self.in_place:
                self.spent.update(filter(self.fates.promises.__contains__, event.inputs))
            if traits.ANY_LOSERS.of(self.scope) == "cancelled":
                self.fates.watch(result, cancel_losers)
                self.lose_sight()

    def on_combined_many(self, event: CombinedMany) -> None:
        """Each variant gives what ECMAScript gives for other inputs."""
        if event.combinator == "all" and traits.ALL_FAILURE.of(self.scope) == "after-all":
            event = replace(event, timing="settled")
        if event.combinator == "allSettled" and traits.ALL_SETTLED_ENTRIES.of(self.scope) == "bare":
            event = CombinedMany(event.promise, "all", event.size)
        super().on_combined_many(event)

    def on_idled(self, event: Idled) -> None:
        if self.inline and self.called_at_once:
            # A handler can get between an input and the combinator, and let any other overtake it.
            for combination in self.undecided:
                combination.head_start = combination.sources
        super().on_idled(event)

    def _escapes(self, loser: Fate) -> bool:
        """Whether the program settles a loser before the job that would have cancelled it."""
        if self.inline or self.probed.get(loser.name or "") == Outcome("rejected", CANCELLED):
            return False
        turn = takewhile(lambda event: not isinstance(event, Idled), self.trace[self.now :])
        return any(isinstance(event, Settling) and event.promise == loser.name for event in turn)


def _judge_refusal(trace: Trace) -> Judgement:
    """The trace of a program that begins by giving a combinator a plain value."""
    rule, probe = dialects.PLAIN_INPUT_REFUSED, trace[-1]
    calls = next(iter(probe.outcomes.values()), []) if isinstance(probe, Probed) else []
    outcome = calls[0] if calls else None
    if isinstance(trace[1], Threw) or (outcome and outcome.state == "rejected"):
        return Judgement([], {rule})
    accepted = ended(trace[0].subject, Outcome("rejected", ANY_ERROR), outcome)
    return Judgement([Violation(rule, accepted, len(trace) - 1, derails=True)], set())
