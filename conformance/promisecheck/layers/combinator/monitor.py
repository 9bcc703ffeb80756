"""Judges a trace with combinators and `finally`, on top of the promise monitor."""

from msgspec.structs import replace

from promisecheck.layers.combinator import rules
from promisecheck.layers.combinator.combinations import Combination, listed, outcome_of_many
from promisecheck.layers.combinator.events import AttachedFinally, Combined, CombinedMany
from promisecheck.layers.promise.blame import ended
from promisecheck.layers.promise.events import Called, Finished, Probed, Ran
from promisecheck.layers.promise.fates import Fate, Fates, ThenableFate
from promisecheck.layers.promise.monitor import PromiseMonitor
from promisecheck.layers.promise.reactions import Reaction
from promisecheck.model.observation import (
    Count,
    Detail,
)
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled, Outcome


class FinallyFate(Fate):
    def rule_broken_early(self) -> Rule:
        return rules.FINALLY_WAITS


class FinallyReaction(Reaction):
    overriding = rules.FINALLY_RUNS

    def outcome_seen(self, event: Ran) -> Outcome | None:
        return self.source.outcome

    def finish(self, fates: Fates, event: Finished) -> None:
        def pass_on(outcome: Outcome) -> None:
            if outcome.state == "rejected":
                self.derived.rule = rules.FINALLY_FAILURE_REJECTS
                fates.settle(self.derived, outcome)
            else:
                fates.follow(self.derived, self.source, rules.FINALLY_KEEPS_OUTCOME)

        self.derived.rule = rules.FINALLY_WAITS
        result = Fate(None, rules.FINALLY_WAITS)
        self.derived.sources += (result,)
        fates.apply(
            result, "resolve" if event.how == "return" else "throw", event.value, result.rule
        )
        fates.watch(result, pass_on)


class CombinatorMonitor(PromiseMonitor):
    crash_rule = uncaught_rule = rules.NEVER_CRASHES

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.calls: list[Combined] = []
        self.undecided: list[Combination] = []
        self.own_fates: list[Fate] = []
        """The promises that this layer's steps made."""

    def on_attached_finally(self, event: AttachedFinally) -> None:
        rule = rules.FINALLY_RUNS if event.callback else rules.FINALLY_IGNORES_NON_CALLABLE
        source, derived = self.fates.promises[event.of], FinallyFate(event.promise, rule)
        self._register(event.promise, derived)
        self.reactions.add(FinallyReaction(source, derived, event.callback, event.callback, rule))
        self.suspect = self.crash_rule if event.callback else rule

    def kind_of_combination(self, event: Combined) -> type[Combination]:
        return Combination

    def on_combined(self, event: Combined) -> None:
        claimed = self.probed.get(event.promise)
        combination = self.kind_of_combination(event)(self.fates, event, self.now, claimed)
        self._register(event.promise, combination)
        self.calls.append(event)
        self.undecided.append(combination)
        self.suspect = self.crash_rule

    def on_combined_many(self, event: CombinedMany) -> None:
        self.scale_rule = rules.MANY_INPUTS
        self.fates.new(event.promise, rules.MANY_INPUTS).outcome = outcome_of_many(event)
        self.lose_sight()

    def on_ran(self, event: Ran) -> None:
        super().on_ran(event)
        if isinstance(self.reactions.by_handler[event.handler], FinallyReaction):
            self.exercised.update((rules.FINALLY_RUNS, rules.FINALLY_GETS_NOTHING))
            if event.arguments:
                given = Detail(Ran.named(event.handler), "arguments", "[]", listed(event.arguments))
                self.flag(rules.FINALLY_GETS_NOTHING, given)

    def on_idled(self, event: Idled) -> None:
        # An input is older than its combination, but may adopt a younger one: go on until stable.
        while decided := next((each for each in self.undecided if each.contenders()), None):
            self._check_winner(decided)
            self.undecided.remove(decided)
        super().on_idled(event)

    def on_probed(self, event: Probed) -> None:
        super().on_probed(event)
        for call in self.calls:
            given, left = listed(call.inputs), event.tallies.get(call.promise, "")
            if left != given:
                changed = Detail(Combined.named(call.promise), "inputs", given, left)
                self.flag(rules.INPUT_LIST_UNTOUCHED, changed)
            elif call.inputs:
                self.exercised.add(rules.INPUT_LIST_UNTOUCHED)
        if "base-exceptions" in self.scope.features:
            combinations = (fate for fate in self.own_fates if isinstance(fate, Combination))
            if any(each.passes_base_exception() for each in combinations):
                self.exercised.add(rules.BASE_EXCEPTION_PASSES)
        if rules.ALL_SETTLED_IN_INPUT_ORDER in self.exercised:
            self.exercised.add(rules.ALL_SETTLED_NEVER_REJECTS)

    def rule_for_throw(self, step: str | None) -> Rule:
        if step == "combine":
            return self.crash_rule if self.calls[-1].inputs else self.own_fates[-1].rule
        return super().rule_for_throw(step)

    def account_for_reports(self) -> None:
        if not self.own_fates:
            super().account_for_reports()
        elif self.reports.violation:
            self.violations.append(
                replace(self.reports.violation, rule=rules.INPUTS_COUNT_AS_HANDLED)
            )
        elif self.reports.exercised:
            self.exercised.add(rules.INPUTS_COUNT_AS_HANDLED)

    def check_thenable(self, thenable: ThenableFate) -> None:
        adopters = (each for fate in self.own_fates for each in fate.sources if not each.name)
        if not any(thenable in adopter.thenables for adopter in adopters):
            super().check_thenable(thenable)
            return
        due = 0 if thenable.unreadable else thenable.adoptions
        if thenable.calls != due:
            counted_again = thenable.decoy and thenable.calls > due
            rule = rules.INPUT_KEEPS_FIRST_ANSWER if counted_again else rules.INPUT_THEN_CALLED_ONCE
            self.set_aside(rule, Count(Called.named(thenable.name), due, thenable.calls))
        self.exercised.update((rules.INPUT_THEN_CALLED_ONCE, rules.INPUTS_ARE_ADOPTED))
        if thenable.ignored:
            self.exercised.update((rules.INPUT_COUNTS_ONCE, rules.INPUT_KEEPS_FIRST_ANSWER))

    def _register(self, name: str, fate: Fate) -> None:
        self.fates.promises[name] = fate
        self.own_fates.append(fate)

    def _check_winner(self, combination: Combination) -> None:
        contenders = combination.contenders()
        winner = combination.rightful_winner(contenders)
        assert winner
        rule = combination.behaviour.first_wins
        if combination.outcome is None:
            combination.decide(winner)
        elif combination.outcome != winner:
            self.set_aside(rule, ended(combination.name, winner, combination.outcome))
        elif any(each.outcome != winner for each in contenders):
            self.exercised.add(rule)
