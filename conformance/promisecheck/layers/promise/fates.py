"""What must become of each promise, given what the trace has shown so far.

A step that no trace can show is taken as early as possible. So a promise that is pending here is
pending in every correct target, and one that is settled here is settled there by the next idle.
"""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from promisecheck.layers.core.monitor import Named
from promisecheck.layers.promise.events import How
from promisecheck.layers.promise.rules import adoption, state
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Outcome
from promisecheck.model.values import CONSTANTS


class Attempt(Struct, frozen=True, gc=False):
    """A try at settling something. For one that came too late, `rule` says that it is ignored."""

    how: How
    value: Value
    rule: Rule


class Fate:
    """One promise. `rule` is the rule that accounts for its outcome, or for its lack of one."""

    def __init__(self, name: Name | None, rule: Rule) -> None:
        self.name = name
        self.rule = rule
        self.outcome: Outcome | None = None
        self.first: Attempt | None = None
        """The first call of a resolving function."""
        self.settled_at: int | None = None
        """Where in the trace it was settled, if no job can have been involved."""
        self.turn = 0
        """How many idle points came before it was settled."""
        self.watched_in: int | None = None
        """The last turn in which something subscribed to it."""
        self.caught = False
        """It has a handler for its rejection."""
        self.foreign = False
        self.not_unwrapped: Rule | None = None
        """If its reason is a promise or thenable, the rule that forbids adopting that."""
        self.watchers: list[Callable[[Outcome], None]] = []
        # Most of these stay empty or short, and an empty tuple costs nothing.
        self.sources: tuple[Fate, ...] = ()
        self.adopters: tuple[Fate, ...] = ()
        self.ignored: tuple[Attempt, ...] = ()
        self.thenables: tuple[ThenableFate, ...] = ()

    def answers_ignored(self) -> Iterator[Attempt]:
        for thenable in self.thenables:
            yield from thenable.ignored

    def rule_broken_by(self, observed: Outcome | None) -> Rule:
        adopting = self.first and self.first.how == "resolve" and self.first.value != self.name
        if self.first and adopting and observed == Outcome("fulfilled", self.first.value):
            return state.RESOLVE_ADOPTS
        return self.rule

    def rule_broken_early(self) -> Rule | None:
        """The rule to blame if a handler downstream ran too soon, unless that is its own fault."""
        return None


class ThenableFate:
    """One thenable. Every call of its `then` gets the same first answer."""

    def __init__(self, name: Name, unreadable: Value | None) -> None:
        self.name = name
        self.unreadable = unreadable is not None
        self.adoptions = self.reads = self.calls = 0
        self.recurred = False
        self.answer: Attempt | None = None
        if unreadable is not None:
            self.answer = Attempt("throw", unreadable, adoption.GETTER_THROW_REJECTS)
        self.waiting: list[Fate] = []
        self.answered_calls: dict[int, How] = {}
        self.decoy: set[Rule] = set()
        """For each place it was put where it must not be adopted, the rule that says so."""
        self.ignored: list[Attempt] = []


ANSWER_RULES = {
    "resolve": adoption.THENABLE_FULFILS,
    "reject": adoption.THENABLE_REJECTS,
    "throw": adoption.THEN_THROW_REJECTS,
}
LATE_ANSWER_RULES = {
    "resolve": adoption.FIRST_ANSWER_WINS,
    "reject": adoption.FIRST_ANSWER_WINS,
    "throw": adoption.THEN_THROW_REJECTS,
}
"""By how the call of `then` was first answered."""


class Fates:
    def __init__(self) -> None:
        self.promises: Named[Fate] = Named()
        self.thenables: Named[ThenableFate] = Named()
        self.turn = 0
        self.tainted = False

    def new(self, name: Name, rule: Rule) -> Fate:
        fate = self.promises[name] = Fate(name, rule)
        return fate

    def is_plain(self, value: Value) -> bool:
        return value not in self.promises and value not in self.thenables

    def adopts(self, value: Value, by_hand: bool) -> bool:
        """Whether the value is adopted from a resolve function, or else from a handler."""
        return value in self.promises or value in self.thenables

    def watch(self, fate: Fate, watcher: Callable[[Outcome], None]) -> None:
        fate.watched_in = self.turn
        if fate.outcome is None:
            fate.watchers.append(watcher)
        else:
            watcher(fate.outcome)

    def settle(self, fate: Fate, outcome: Outcome) -> None:
        if fate.outcome is None:
            fate.outcome, fate.turn = outcome, self.turn
            for watcher in fate.watchers:
                watcher(outcome)
            fate.watchers.clear()  # They refer to the fate, and cycles are costly to collect.

    def follow(self, fate: Fate, source: Fate, rule: Rule) -> None:
        fate.rule = rule
        fate.sources += (source,)
        self.watch(source, partial(self.settle, fate))

    def apply(self, fate: Fate, how: How, value: Value, rule: Rule) -> None:
        """Resolve or reject. `rule` accounts for the outcome if `value` is an ordinary one."""
        if how != "resolve":
            fate.rule = rule
            if not self.is_plain(value):
                self.mark_decoy(value, state.REASON_NOT_UNWRAPPED)
                if how == "throw":
                    fate.not_unwrapped = state.THROWN_NOT_UNWRAPPED
                elif not fate.thenables:
                    fate.not_unwrapped = state.REASON_NOT_UNWRAPPED
            self.settle(fate, Outcome("rejected", value))
        elif value in self.promises:
            self._adopt_promise(fate, self.promises[value])
        elif value in self.thenables:
            self._adopt_thenable(fate, self.thenables[value])
        else:
            fate.rule = self._rule_for_plain(value, rule)
            self.settle(fate, Outcome("fulfilled", value))

    def answer(self, thenable: ThenableFate, call: int, how: How, value: Value) -> Rule:
        """Take an answer to one call of `then`, and return the rule that says what it does."""
        if first := thenable.answered_calls.get(call):
            rule = adoption.THEN_LATE_THROW_IGNORED if how == "throw" else LATE_ANSWER_RULES[first]
            thenable.ignored.append(Attempt(how, value, rule))
            self.mark_decoy(value, state.IGNORED_THEN_NOT_CALLED)
            return rule
        thenable.answered_calls[call] = how
        for rule in thenable.decoy:  # This call may be one too many, and so may those that follow.
            self.mark_decoy(value, rule)
        if value == thenable.name and how == "resolve":
            thenable.recurred = True
            thenable.adoptions += 1
        elif thenable.answer is None:
            thenable.answer = Attempt(how, value, ANSWER_RULES[how])
            for fate in thenable.waiting:
                self._take_answer(fate, thenable, thenable.answer)
            if how == "resolve" and (own := self.promises.get(value)) and own in thenable.waiting:
                return own.rule  # It has been resolved with itself.
        return ANSWER_RULES[how]

    def mark_decoy(self, value: Value, rule: Rule) -> None:
        if thenable := self.thenables.get(value):
            thenable.decoy.add(rule)

    def may_have_adopted(self, value: Value) -> bool:
        return value in self.promises or self.thenables[value].reads > 0

    def outcome_if_taken(self, attempt: Attempt) -> Outcome | None:
        """What an attempt would have led to, had it not been ignored."""
        while attempt.how == "resolve" and (thenable := self.thenables.get(attempt.value)):
            if thenable.answer is None:
                return None
            attempt = thenable.answer
        if attempt.how != "resolve":
            return Outcome("rejected", attempt.value)
        source = self.promises.get(attempt.value)
        return source.outcome if source else Outcome("fulfilled", attempt.value)

    def _adopt_promise(self, fate: Fate, source: Fate) -> None:
        source.adopters += (fate,)
        if source is fate:
            by_hand = fate.first is not None
            fate.rule = adoption.SELF_RESOLVE_REJECTS if by_hand else adoption.SELF_RETURN_REJECTS
            self.settle(fate, Outcome("rejected", "TypeError"))
        elif fate.thenables:
            self.follow(fate, source, adoption.THENABLES_NEST)
        elif source.foreign:
            self.follow(fate, source, adoption.ADOPTS_FOREIGN_PROMISE)
        else:
            self.follow(fate, source, adoption.ADOPTS_PROMISE)

    def _adopt_thenable(self, fate: Fate, thenable: ThenableFate) -> None:
        fate.rule = adoption.THENABLES_NEST if fate.thenables else adoption.THENABLE_FULFILS
        fate.thenables += (thenable,)
        thenable.adoptions += 1
        if thenable.answer is None:
            thenable.waiting.append(fate)
        else:
            self._take_answer(fate, thenable, thenable.answer)

    def _take_answer(self, fate: Fate, thenable: ThenableFate, answer: Attempt) -> None:
        rule = adoption.THENABLES_NEST if len(fate.thenables) > 1 else answer.rule
        self.apply(fate, answer.how, answer.value, rule)

    def _rule_for_plain(self, value: Value, rule: Rule) -> Rule:
        if value.startswith("inert"):
            return adoption.NON_CALLABLE_THEN_FULFILS
        if self.tainted and (value.isdigit() or value in CONSTANTS[2:]):
            return adoption.PRIMITIVES_ARE_PLAIN
        return rule
