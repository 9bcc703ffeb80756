"""Checks handlers against the fates of their promises: which run, when, and with what."""

from functools import partial
from typing import ClassVar

from promisecheck.layers.core.monitor import Monitor, Named
from promisecheck.layers.promise.blame import Doubt
from promisecheck.layers.promise.events import WHEN, Finished, Ran
from promisecheck.layers.promise.fates import Fate, Fates
from promisecheck.layers.promise.rules import handlers
from promisecheck.model.observation import (
    Count,
    Detail,
    Manner,
    Observation,
    Order,
)
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule, Violation
from promisecheck.model.trace import Occurrence, Outcome
from promisecheck.model.values import UNDEFINED

EXERCISED_BY_ANY_CALL = {
    handlers.HANDLERS_RUN,
    handlers.HANDLERS_GET_OUTCOME,
    handlers.HANDLERS_RUN_ONCE,
    handlers.HANDLERS_NEVER_SYNCHRONOUS,
    handlers.HANDLERS_HAVE_NO_THIS,
}


class Reaction:
    """One call of `then`. A `special` rule answers for it in place of the general ones."""

    overriding: ClassVar[Rule | None] = None
    """For a method other than `then`: the one rule on when its callback is called."""

    def __init__(
        self,
        source: Fate,
        derived: Fate,
        on_fulfilled: Name | None,
        on_rejected: Name | None,
        special: Rule | None = None,
    ) -> None:
        self.source, self.derived, self.special = source, derived, special
        self.on_fulfilled, self.on_rejected = on_fulfilled, on_rejected
        self.ran = False

    def handler_for(self, outcome: Outcome) -> Name | None:
        return self.on_fulfilled if outcome.state == "fulfilled" else self.on_rejected

    @property
    def due(self) -> Occurrence:
        """The call of the handler for the outcome that the source has."""
        assert self.source.outcome
        return Ran.named(self.handler_for(self.source.outcome) or "")

    def outcome_seen(self, event: Ran) -> Outcome | None:
        value = event.arguments[0] if event.arguments else UNDEFINED
        return Outcome("fulfilled" if event.handler == self.on_fulfilled else "rejected", value)

    def finish(self, fates: Fates, event: Finished) -> None:
        if event.how == "return":
            fates.apply(
                self.derived, "resolve", event.value, self.special or handlers.RETURN_FULFILS
            )
        else:
            fates.apply(self.derived, "throw", event.value, self.special or handlers.THROW_REJECTS)


class Reactions:
    def __init__(self, monitor: Monitor, fates: Fates) -> None:
        self.monitor, self.exercised = monitor, monitor.exercised
        self.fates = fates
        self.inline = False
        """Handlers are due at once, and not in a job."""
        self.by_handler: Named[Reaction] = Named()
        self.owed: dict[Fate, list[Reaction]] = {}
        """For each promise that has any, those whose handler is due, in the order attached."""
        self.doubt: Doubt | None = None
        self.disorder: list[Violation] = []

    def add(self, reaction: Reaction) -> None:
        for handler in (reaction.on_fulfilled, reaction.on_rejected):
            self.by_handler[handler or ""] = reaction
        reaction.derived.sources += (reaction.source,)
        if reaction.source.outcome is None and (reaction.on_fulfilled or reaction.on_rejected):
            self.exercised.add(handlers.HANDLERS_WAIT)
        reaction.source.caught |= bool(reaction.on_rejected and not reaction.overriding)
        self.fates.watch(reaction.source, partial(self._enable, reaction))

    def ran(self, event: Ran) -> None:
        reaction = self.by_handler[event.handler]
        source, seen = reaction.source, reaction.outcome_seen(event)
        self._check_manner(reaction, event)
        owed = self.owed.get(source)
        if owed and reaction in owed and seen == source.outcome:
            if len(owed) == 1:
                del self.owed[source]
            else:
                self.check_order(reaction, event.handler)
                owed.remove(reaction)
        elif self.doubt is None:
            self.doubt = self._unexpected(reaction, event, seen)
        reaction.ran = True

    def finished(self, event: Finished) -> Rule:
        """Take a handler's return or throw, and give the rule that says what it does."""
        reaction = self.by_handler[event.handler]
        reaction.finish(self.fates, event)
        return reaction.derived.rule

    def check_none_owed(self) -> None:
        if self.owed and self.doubt is None:
            source, (reaction, *_) = next(iter(self.owed.items()))
            rule = reaction.special or handlers.HANDLERS_RUN
            self.doubt = Doubt(source, None, rule, Count(reaction.due, 1, 0), self.monitor.now)

    def _enable(self, reaction: Reaction, outcome: Outcome) -> None:
        if reaction.handler_for(outcome):
            self.owed.setdefault(reaction.source, []).append(reaction)
            reaction.derived.rule = reaction.special or handlers.HANDLERS_RUN
            return
        fulfilled = outcome.state == "fulfilled"
        general = handlers.VALUE_PASSES_THROUGH if fulfilled else handlers.REASON_PASSES_THROUGH
        reaction.derived.rule = reaction.special or general
        self.fates.settle(reaction.derived, outcome)

    def _check_manner(self, reaction: Reaction, event: Ran) -> None:
        if event.sync != self.inline:
            rule = reaction.overriding or handlers.HANDLERS_NEVER_SYNCHRONOUS
            self.monitor.flag(rule, Manner(Ran.named(event.handler), "sync", event.sync, WHEN))
        if reaction.overriding:
            return
        self.exercised.update(EXERCISED_BY_ANY_CALL)
        if event.this is not None:
            this = Detail(Ran.named(event.handler), "this", UNDEFINED, event.this)
            self.monitor.flag(handlers.HANDLERS_HAVE_NO_THIS, this)

    def check_order(self, reaction: Reaction, handler: Name) -> None:
        """For a handler that runs while others on its promise are due."""
        source = reaction.source
        if reaction.overriding:
            return
        overtook = True
        for other in self.owed[source]:
            if other is reaction:
                overtook = False
            elif not other.overriding:
                self.exercised.add(handlers.HANDLERS_IN_ORDER)
                if overtook:
                    self.overtaken(handlers.HANDLERS_IN_ORDER, other, handler)
                return

    def overtaken(self, rule: Rule, reaction: Reaction, by: Name) -> None:
        self.disorder.append(Violation(rule, Order(reaction.due, Ran.named(by)), self.monitor.now))

    def _unexpected(self, reaction: Reaction, event: Ran, seen: Outcome | None) -> Doubt:
        outcome, call = reaction.source.outcome, Ran.named(event.handler)
        is_due = outcome is not None and call == reaction.due
        observation: Observation = Count(call, int(is_due), 1 + is_due)
        if reaction.ran:
            rule = handlers.HANDLERS_RUN_ONCE
        else:
            rule = handlers.HANDLERS_GET_OUTCOME if outcome else handlers.HANDLERS_WAIT
            if is_due and outcome and seen:
                observation = Detail(call, "argument", outcome.value, seen.value)
        rule = reaction.overriding or rule
        return Doubt(reaction.source, seen, rule, observation, self.monitor.now)
