"""Judges a trace with combinators and `finally`, on top of the promise monitor."""

from itertools import takewhile

from msgspec.structs import replace

from promisecheck.layers.combinator import traits
from promisecheck.layers.combinator.events import AttachedFinally, Combined, CombinedMany
from promisecheck.layers.combinator.monitor.combinations import (
    AllThatFailsLast,
    BareAllSettled,
    Combination,
    kind_of_combination,
    listed,
    outcome_of_many,
)
from promisecheck.layers.combinator.rules import dialects, standard
from promisecheck.layers.promise.events import Finished, How, Probed, Ran, Settling
from promisecheck.layers.promise.monitor.dialects import DialectMonitor
from promisecheck.layers.promise.monitor.expectations import (
    Expectations,
    ExpectedPromise,
    ExpectedThenable,
    ended,
)
from promisecheck.layers.promise.monitor.reactions import Reaction
from promisecheck.layers.promise.rules.dialects import CANCEL_SETTLES
from promisecheck.model.observation import Detail
from promisecheck.model.rule import Profile, Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled, Outcome
from promisecheck.model.traits import departures
from promisecheck.model.values import CANCELLED


class ExpectedFinally(ExpectedPromise):
    def rule_broken_early(self) -> Rule:
        return standard.FINALLY_WAITS


class FinallyReaction(Reaction):
    overriding = standard.FINALLY_RUNS

    def outcome_seen(self, event: Ran) -> Outcome | None:
        return self.source.outcome

    def finish(self, expected: Expectations, event: Finished) -> None:
        def pass_on(outcome: Outcome) -> None:
            if outcome.state == "rejected":
                self.derived.rule = standard.FINALLY_FAILURE_REJECTS
                expected.settle(self.derived, outcome)
            else:
                expected.follow(self.derived, self.source, standard.FINALLY_KEEPS_OUTCOME)

        self.derived.rule = standard.FINALLY_WAITS
        result = ExpectedPromise(None, standard.FINALLY_WAITS)
        self.derived.sources += (result,)
        how: How = "resolve" if event.how == "return" else "throw"
        expected.apply(result, how, event.value, result.rule)
        expected.watch(result, pass_on)


class CombinatorMonitor(DialectMonitor):
    crash_rule = uncaught_rule = standard.NEVER_CRASHES

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.combinations: list[Combination] = []
        self.undecided: list[Combination] = []
        self.own_promises: list[ExpectedPromise] = []
        """The promises that this layer's steps made."""
        if scope.profile is Profile.EXACT:
            self.complete &= not any(departures(traits.OWN_TRAITS, scope))

    def special_rules(self) -> list[Rule]:
        by_program = {each for each in self.cancelled if each.rule is CANCEL_SETTLES}
        return self.special + [
            dialects.ALL_SETTLED_OUTLASTS_CANCEL
            if each.combinator == "allSettled"
            else dialects.CANCELLED_INPUT_FAILS
            for each in self.combinations
            if by_program and by_program.intersection(each.sources)
        ]

    def on_attached_finally(self, event: AttachedFinally) -> None:
        rule = standard.FINALLY_RUNS if event.callback else standard.FINALLY_IGNORES_NON_CALLABLE
        source, derived = self.expected.promises[event.of], ExpectedFinally(event.promise, rule)
        self._register(event.promise, derived)
        self.reactions.add(FinallyReaction(source, derived, event.callback, event.callback, rule))
        self.suspect = self.crash_rule if event.callback else rule

    def on_combined(self, event: Combined) -> None:
        variant = kind_of_combination(event.combinator, self.scope)
        result = variant(self.expected, event, self.now, self.probed.get(event.promise))
        result.adopts_thenables = traits.INPUTS.of(self.scope) == self.expected.adoption == "any"
        self._register(event.promise, result)
        self.combinations.append(result)
        self.undecided.append(result)
        self.suspect = self.crash_rule
        if event.combinator == "any" and self.in_place:
            self.spent.update(filter(self.expected.promises.__contains__, event.inputs))
        if event.combinator == "any" and traits.ANY_LOSERS.of(self.scope) == "cancelled":
            self.expected.watch(result, lambda _: self._cancel_losers(result))
            self.note_hidden_promises()

    def on_combined_many(self, event: CombinedMany) -> None:
        # Each variant gives what ECMAScript gives for other inputs.
        variant = kind_of_combination(event.combinator, self.scope)
        if variant is AllThatFailsLast:
            event = replace(event, timing="settled")
        elif variant is BareAllSettled:
            event = CombinedMany(event.promise, "all", event.size)
        self.scale_rule = standard.MANY_INPUTS
        self.expected.new(event.promise, standard.MANY_INPUTS).outcome = outcome_of_many(event)
        self.note_hidden_promises()

    def on_ran(self, event: Ran) -> None:
        super().on_ran(event)
        if isinstance(self.reactions.by_handler[event.handler], FinallyReaction):
            self.exercised.update((standard.FINALLY_RUNS, standard.FINALLY_GETS_NOTHING))
            if event.arguments:
                given = Detail(Ran.named(event.handler), "arguments", "[]", listed(event.arguments))
                self.flag(standard.FINALLY_GETS_NOTHING, given)

    def on_idled(self, event: Idled) -> None:
        if self.reactions.inline and self.called_at_once:
            # A handler can get between an input and the combinator, and let any other overtake it.
            for combination in self.undecided:
                combination.head_start = combination.sources
        # An input is older than its combination, but may adopt a younger one: go on until stable.
        while decided := next((each for each in self.undecided if each.is_contested), None):
            self._check_winner(decided)
            self.undecided.remove(decided)
        super().on_idled(event)

    def on_probed(self, event: Probed) -> None:
        super().on_probed(event)
        for each in self.combinations:
            name = each.name or ""
            given, left = listed(each.inputs), event.tallies.get(name, "")
            if left != given:
                changed = Detail(Combined.named(name), "inputs", given, left)
                self.flag(standard.INPUT_LIST_UNTOUCHED, changed)
            elif each.inputs:
                self.exercised.add(standard.INPUT_LIST_UNTOUCHED)
            if "base-exceptions" in self.scope.features and each.passes_base_exception():
                self.exercised.add(standard.BASE_EXCEPTION_PASSES)
        if standard.ALL_SETTLED_IN_INPUT_ORDER in self.exercised:
            self.exercised.add(standard.ALL_SETTLED_NEVER_REJECTS)

    def rule_for_throw(self, step: str | None) -> Rule:
        if step == "combine":
            return self.crash_rule if self.combinations[-1].inputs else self.combinations[-1].rule
        return super().rule_for_throw(step)

    def account_for_reports(self) -> None:
        rule = standard.INPUTS_COUNT_AS_HANDLED
        if not self.own_promises:
            super().account_for_reports()
        elif self.reports.violation:
            self.violations.append(replace(self.reports.violation, rule=rule))
        elif self.reports.exercised:
            self.exercised.add(rule)

    def check_thenable(self, thenable: ExpectedThenable) -> None:
        adopters = (
            each for promise in self.own_promises for each in promise.sources if not each.name
        )
        if not any(thenable in adopter.thenables for adopter in adopters):
            super().check_thenable(thenable)
            return
        if thenable.forbidding_rules and thenable.calls > thenable.calls_due:
            self.flag_secondary(standard.INPUT_KEEPS_FIRST_ANSWER, thenable.count_of_calls())
        elif thenable.calls != thenable.calls_due:
            self.flag_secondary(standard.INPUT_THEN_CALLED_ONCE, thenable.count_of_calls())
        self.exercised.update((standard.INPUT_THEN_CALLED_ONCE, standard.INPUTS_ARE_ADOPTED))
        if thenable.ignored:
            self.exercised.update((standard.INPUT_COUNTS_ONCE, standard.INPUT_KEEPS_FIRST_ANSWER))

    def _register(self, name: str, promise: ExpectedPromise) -> None:
        self.expected.promises[name] = promise
        self.own_promises.append(promise)

    def _check_winner(self, combination: Combination) -> None:
        contenders = combination.contenders()
        winners, rule = combination.possible_winners(contenders), combination.behaviour.first_wins
        if combination.outcome is None:
            combination.alternatives = tuple(winners[1:])
            combination.decide(winners[0])
        elif combination.outcome not in winners:
            self.flag_secondary(rule, ended(combination.name, winners, combination.outcome))
        elif any(each.outcome != combination.outcome for each in contenders):
            self.exercised.add(rule)

    def _cancel_losers(self, result: Combination) -> None:
        for loser in result.sources:
            if loser.first is None and loser.outcome is None and not self._escapes(loser):
                self.cancel(loser, dialects.ANY_CANCELS_LOSERS)

    def _escapes(self, loser: ExpectedPromise) -> bool:
        """Whether the program settles a loser before the job that would have cancelled it."""
        if self.reactions.inline or self.probed.get(loser.name or "") == Outcome(
            "rejected", CANCELLED
        ):
            return False
        turn = takewhile(lambda event: not isinstance(event, Idled), self.trace[self.now :])
        return any(isinstance(event, Settling) and event.promise == loser.name for event in turn)
