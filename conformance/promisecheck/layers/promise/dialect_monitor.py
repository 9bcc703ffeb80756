"""Judges a trace of a target that has traits, cancellation, or futures without `then`."""

from itertools import islice

from msgspec.structs import replace

from promisecheck.layers.promise import events as e
from promisecheck.layers.promise import traits
from promisecheck.layers.promise.fates import Attempt, Fate, Fates
from promisecheck.layers.promise.monitor import PromiseMonitor
from promisecheck.layers.promise.reactions import Reaction, Reactions
from promisecheck.layers.promise.rules import dialects, state
from promisecheck.model.observation import (
    Count,
)
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Judgement, Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Outcome, Trace, Uncaught
from promisecheck.model.values import CANCELLED, EVERYDAY_KINDS, EXCEPTION_KINDS, kind


class DialectFates(Fates):
    def __init__(self, adoption: str) -> None:
        super().__init__()
        self.adoption = adoption

    def adopts(self, value: Value, by_hand: bool) -> bool:
        own = value in self.promises and not self.promises[value].foreign
        match self.adoption:
            case "any":
                return super().adopts(value, by_hand)
            case "own":
                return own
            case "own-from-handler":
                return own and not by_hand
        return False

    def apply(self, fate: Fate, how: e.How, value: Value, rule: Rule) -> None:
        if how != "resolve" or self.is_plain(value) or self.adopts(value, bool(fate.first)):
            super().apply(fate, how, value, rule)
        else:
            fate.rule = dialects.UNADOPTED_IS_VALUE
            self.mark_decoy(value, fate.rule)
            self.settle(fate, Outcome("fulfilled", value))


class Observation(Reaction):
    """Its handlers make no promise."""

    def finish(self, fates: Fates, event: e.Finished) -> None:
        pass


class NestingReactions(Reactions):
    """A handler that meets a settled promise is called at once, whoever else is waiting."""

    def __init__(self, monitor: PromiseMonitor, fates: Fates) -> None:
        super().__init__(monitor, fates)
        self.may_overtake: set[Reaction] = set()
        self.must_overtake: set[Reaction] = set()
        self.dispatching: set[Fate] = set()

    def add(self, reaction: Reaction) -> None:
        # A fate may be ahead of its promise, which is known to be settled only once a handler ran.
        if reaction.source.outcome:
            self.may_overtake.add(reaction)
        if reaction.source in self.dispatching:
            self.must_overtake.add(reaction)
        super().add(reaction)

    def ran(self, event: e.Ran) -> None:
        self.dispatching.add(self.by_handler[event.handler].source)
        super().ran(event)

    def check_order(self, reaction: Reaction, handler: Name) -> None:
        rule, source = dialects.REENTRANT_HANDLER_OVERTAKES, reaction.source
        rivals = [other for other in self.owed[source] if other is not reaction]
        if reaction in self.must_overtake and rivals:
            self.exercised.add(rule)
        elif reaction not in self.may_overtake:
            super().check_order(reaction, handler)
            for other in self.must_overtake.intersection(rivals):
                self.overtaken(rule, other, handler)


class DialectMonitor(PromiseMonitor):
    """Names the rules of Promises/A+ where it can. The layer puts the dialect's in their place."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.fates = DialectFates(traits.ADOPTION.of(scope))
        nests = traits.REENTRANT_HANDLER.of(scope) == "nested"
        self.reactions = (NestingReactions if nests else Reactions)(self, self.fates)
        self.inline = self.reactions.inline = traits.DISPATCH.of(scope) == "inline"
        self.in_place = traits.CHAINING.of(scope) == "in-place"
        self.complete = traits.ADOPTION.of(scope) == "any" and traits.CHAINING.of(scope) == "new"
        self.heads: dict[Name, Fate] = {}
        """What the resolving functions of a piped future settle."""
        self.spent: set[Name] = set()
        """Futures whose outcome has been taken out of them."""
        self.cancelled: set[Fate] = set()
        self.thrown_by_observers: set[Value] = set()
        self.refusals_allowed: set[int] = set()
        self.at_stake: list[Rule] = []
        """Rules on a special thing that the program did. The last is blamed for any wrong turn."""

    def judge(self, trace: Trace) -> Judgement:
        self.trace = trace
        judgement = super().judge(trace)
        stakes = self.stakes()
        if self.derailed and stakes and not self.scale_rule:
            return Judgement([replace(judgement.violations[0], rule=stakes[-1])], set())
        if not self.derailed:
            judgement.exercised.update(stakes)
        return judgement

    def stakes(self) -> list[Rule]:
        return self.at_stake

    def resolvable(self, promise: Name) -> Fate:
        return self.heads.get(promise) or super().resolvable(promise)

    def on_settling(self, event: e.Settling) -> None:
        fate = self.resolvable(event.promise)
        odd = event.how == "reject" and kind(event.value) not in EXCEPTION_KINDS
        if odd and traits.REASONS.of(self.scope) == "exceptions":
            self._reject_oddly(fate, event)
        elif fate in self.cancelled and event.how != "throw":
            self._is_refused()  # Either way is right.
        else:
            first = fate.first
            super().on_settling(event)
            if first and event.how != "throw" and not fate.foreign:
                self._check_second_settle(first, event)

    def on_refused(self, event: e.Refused) -> None:
        if self.now not in self.refusals_allowed:
            super().on_refused(event)

    def on_cancelling(self, event: e.Cancelling) -> None:
        fate = self.resolvable(event.promise)
        if fate.first is None:
            self.cancel(fate, dialects.CANCEL_SETTLES)
        else:
            self.at_stake.append(dialects.LATE_CANCEL_IGNORED)

    def cancel(self, fate: Fate, rule: Rule) -> None:
        self.at_stake.append(rule)
        self.cancelled.add(fate)
        self.lose_sight()
        fate.first = Attempt("reject", CANCELLED, rule)
        self.fates.apply(fate, "reject", CANCELLED, rule)

    def on_observing(self, event: e.Observing) -> None:
        source, nothing = self.fates.promises[event.of], Fate(None, self.crash_rule)
        self.reactions.add(Observation(source, nothing, event.on_fulfilled, event.on_rejected))
        self.suspect = self.crash_rule
        self.reports.judged = False

    def on_fanned(self, event: e.Fanned) -> None:
        """It may have observed a future, which says nothing of what is handled."""
        super().on_fanned(event)
        self.reports.judged = False

    def on_piping(self, event: e.Piping) -> None:
        """From here on, the name stands for what the handlers make of the outcome."""
        source, rule = self.fates.promises[event.of], dialects.CHAINS_IN_PLACE
        self.heads.setdefault(event.of, source)
        derived = self.fates.new(event.of, rule)
        self.reactions.add(Reaction(source, derived, event.on_fulfilled, event.on_rejected, rule))
        self.at_stake.append(rule)
        self.reports.judged = False

    def on_ran(self, event: e.Ran) -> None:
        self.called_at_once |= self.inline
        super().on_ran(event)

    def on_finished(self, event: e.Finished) -> None:
        if not isinstance(self.reactions.by_handler[event.handler], Observation):
            super().on_finished(event)
            if self.in_place and event.value in self.fates.promises:
                self.spent.add(event.value)
        elif event.how == "throw":
            self.thrown_by_observers.add(event.value)
            self.at_stake.append(dialects.HANDLERS_CHANGE_NOTHING)

    def on_uncaught(self, event: Uncaught) -> None:
        if event.error not in self.thrown_by_observers:
            super().on_uncaught(event)

    def on_probed(self, event: e.Probed) -> None:
        for name in self.spent:
            if outcome := self.fates.promises[name].outcome:
                self.probed[name] = outcome
        super().on_probed(event)
        self.exercised.update(fate.rule for fate in self.heads.values())

    def _is_refused(self) -> bool:
        """Whether the call at hand raises, which the caller of this then answers for."""
        for index, event in islice(enumerate(self.trace), self.now + 1, None):
            if isinstance(event, e.Refused):
                self.refusals_allowed.add(index)
                return True
            if not isinstance(event, e.Read):
                break
        return False

    def _check_second_settle(self, first: Attempt, second: e.Settling) -> None:
        manner = traits.SECOND_SETTLE.of(self.scope)
        if manner == "ignored":
            return
        refused, due = self._is_refused(), True
        if manner == "raises-if-different" and first.how == second.how:
            if kind(second.value) not in ("number", "p", *EVERYDAY_KINDS):
                return  # Languages disagree on which odd values are the same.
            due = first.value != second.value
        if refused != due:
            self.flag(state.SETTLES_ONCE, Count(e.Refused.named(), int(due), int(refused)))

    def _reject_oddly(self, fate: Fate, event: e.Settling) -> None:
        self.lose_sight()
        refused = self._is_refused()
        if fate.first:
            super().on_settling(event)
            return
        if not refused:
            # The target may put an error of its own in its place, as for StopIteration.
            seen = self.probed.get(event.promise)
            replaced = seen and seen.state == "rejected" and seen.value.endswith("Error")
            super().on_settling(replace(event, value=seen.value) if seen and replaced else event)
        fate.rule = dialects.ODD_REASON_NOT_LOST
