"""Judges a trace: every resumption must be enabled, and none may be owed at an idle point."""

from collections.abc import Iterator
from contextlib import suppress

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.dialects import (
    ANY_ERROR,
    COROUTINE,
    NESTED,
    Dialect,
    declared,
    dialect_of,
)
from promisecheck.layers.executor.fates import WORD, Body, Fate, Group, Thing, Things, Unspecified
from promisecheck.layers.executor.rules import bodies, host, yieldables
from promisecheck.layers.monitor import Broken, Monitor, fault
from promisecheck.model.layer import Scope
from promisecheck.model.program import Value
from promisecheck.model.rule import Judgement, Rule, Violation
from promisecheck.model.trace import (
    Idled,
    Outcome,
    State,
    Threw,
    Trace,
    Uncaught,
    Unhandled,
)
from promisecheck.model.values import UNDEFINED, kind

NO_ERROR = (UNDEFINED, "null", "false", "0", '""')
AN_ERROR = ("error", "number", "object", '"text"')
"""The first arguments of a callback whose truth is the same in every language."""

CALLED = frozenset({"thenable", "thunk"})
COUNTS_ONCE = {"thenable": yieldables.THENABLE_COUNTS_ONCE, "thunk": yieldables.THUNK_COUNTS_ONCE}
THROWN_IN = {
    "thenable": yieldables.THROWING_THEN_THROWN_IN,
    "thunk": yieldables.THROWING_THUNK_THROWN_IN,
}
GATHERING = (yieldables.LISTS_KEEP_ORDER, yieldables.DICTS_KEEP_KEYS)
EVERYDAY_RULES = frozenset(
    {
        *(bodies.VALUES_SENT_IN, bodies.REJECTIONS_THROWN_IN, bodies.WAITS),
        *(bodies.RETURN_FULFILS, bodies.THROW_REJECTS, bodies.PENDING_UNTIL_END),
    }
)
"""Every body needs these, so they leave the blame to what is special about one."""


class ExecutorMonitor(Monitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.things = Things()
        self.bodies: dict[str, Body] = {}
        self.calls: list[e.Starting | None] = []
        """The program's calls into the target that have not returned."""
        self.shared: list[Body] = []
        self.strays: list[Violation] = []
        self.anything_failed = self.then_threw = False

    def judge(self, trace: Trace) -> Judgement:
        with suppress(Unspecified):
            judgement = super().judge(trace)
            if self.derailed:
                return judgement
            # A stray rejection is the symptom of many faults, so it counts only on its own. And
            # a `then` that throws may leave the other members of its collection unattended.
            if "reports" in self.scope.features and not self.then_threw:
                judgement.violations.extend(self.strays[:1])
                if self.anything_failed and not self.strays:
                    judgement.exercised.add(host.NO_STRAY_REJECTION)
            judgement.exercised.add(host.NEVER_CRASHES)
            return judgement
        return Judgement([], set())

    # What the program does.

    def on_made(self, event: e.Made) -> None:
        thing = Thing(
            event.name, event.kind, once_only=event.throws, unreadable=bool(event.unreadable)
        )
        if event.kind in NESTED:
            # A generator takes the dialect of the body that yields it.
            thing = Body(event.name, event.kind, once_only=True, dialect=COROUTINE)
            self.bodies[event.name] = thing
        self.things[event.name] = thing
        if event.unreadable:
            self._answer(thing, Outcome("rejected", event.unreadable), THROWN_IN["thenable"])

    def on_collected(self, event: e.Collected) -> None:
        form = "dict" if event.keyed else "list"
        self.things[event.name] = Group(event.name, form, members=event.members)

    def on_settling(self, event: e.Settling) -> None:
        thing = self.things[event.name]
        if event.how == "throw":
            self._answer(thing, Outcome("rejected", event.value), THROWN_IN[thing.kind])
            return
        self.calls.append(None)
        if event.how == "cancel":
            self._answer(thing, Outcome("rejected", ANY_ERROR), host.CANCELLED_YIELD_RESUMES)
        else:
            state: State = "fulfilled" if event.how == "resolve" else "rejected"
            self._answer(thing, Outcome(state, event.value))

    def on_calling_back(self, event: e.CallingBack) -> None:
        self.calls.append(None)
        error, *results = event.arguments or (UNDEFINED,)
        if error in NO_ERROR:
            result = f"[{', '.join(results)}]" if len(results) > 1 else [*results, UNDEFINED][0]
            self._answer(self.things[event.name], Outcome("fulfilled", result))
        elif kind(error) in AN_ERROR:
            self._answer(self.things[event.name], Outcome("rejected", error))
        else:
            raise Unspecified

    def on_starting(self, event: e.Starting) -> None:
        body = Body(event.name, "promise", dialect=dialect_of(event.via, self.scope))
        body.arguments = event.arguments if event.via == "wrap" else None
        self.things[event.name] = self.bodies[event.name] = body
        self.calls.append(event)
        if event.via == "shared":
            self.shared.append(body)

    def on_returned(self, event: e.Returned) -> None:
        if not (call := self.calls.pop()):
            return
        at_once = bool(self.bodies[call.name].started)
        queued = call.via == "await" and self.scope.traits.get("coroutine_start") == "queued"
        if at_once != queued:
            self.exercised.add(bodies.STARTS_AT_ONCE)
        elif queued:
            expected = f"{call.name} begins after the call, as the trait coroutine_start says"
            self.flag(bodies.STARTS_AT_ONCE, expected, "it began inside the call")
        else:
            expected = f"the body of {call.name} begins inside the call"
            self.flag(self._blame_start(self.bodies[call.name]), expected, "it had not begun")

    def on_yielded(self, event: e.Yielded) -> None:
        body = self._running(event.body)
        body.waits_for = event.value
        self.things.of_yield(event.value, body.dialect)
        for value in self.things.leaves(event.value, body.dialect):
            if self.things.kind(value) in body.dialect.awaited:
                self._want(self.things[value], body)

    def on_cleaning_up(self, event: e.CleaningUp) -> None:
        self._running(event.body)

    def on_ended(self, event: e.Ended) -> None:
        body = self._running(event.body)
        outcome = Outcome(event.state, event.value)
        if self.things.is_adoption(outcome):
            if not body.dialect.like_promises:
                raise Unspecified
            self._want(self.things[event.value], body)
        self._answer(body, outcome)

    # What the target does.

    def on_asked(self, event: e.Asked) -> None:
        thing = self.things[event.name]
        thing.started += 1
        if not thing.wanted:
            raise Broken(self._blame_meddling(), f"{thing.name} is not called", "it was called")
        if thing.kind == "thunk" and thing.started > thing.wanted:
            raise _miscalled(thing, thing.wanted)

    def on_began(self, event: e.Began) -> None:
        body = self.bodies.get(event.body)
        if body is None:
            expected = f"{event.body} begins when it is called"
            raise Broken(bodies.WRAP_PASSES_ARGUMENTS, expected, "it began when it was wrapped")
        if body.started:
            raise Broken(self._blame_start(body), f"{body.name} begins once", "it began again")
        if body.kind in NESTED and not body.wanted:
            raise Broken(self._blame_meddling(), f"{body.name} is not run", "it was run")
        body.started = 1
        if body.arguments == event.arguments:
            self.exercised.update([bodies.WRAP_PASSES_ARGUMENTS] if body.arguments else [])
        elif body.arguments is not None:
            expected, observed = (f"({', '.join(a)})" for a in (body.arguments, event.arguments))
            self.flag(bodies.WRAP_PASSES_ARGUMENTS, f"{body.name} gets {expected}", observed)

    def on_resumed(self, event: e.Resumed) -> None:
        body = self.bodies[event.body]
        value, seen = body.waits_for, Outcome(event.state, event.value)
        assert value is not None
        fate = self.things.of_yield(value, body.dialect)
        if fate.rule in GATHERING and not fate.allows(seen):
            seen = Outcome(seen.state, self.things.opened(seen.value, value, body.dialect))
        if not fate.allows(seen):
            rule = self._blame(body, self._blame_misfit(value, body.dialect, fate, seen))
            raise Broken(rule, _resumption(body, fate), f"it {_arrival(seen)}")
        self._credit(body, fate.rule)
        if self.things.kind(value) in body.dialect.awaited:
            self._delivered(self.things[value], body, fate)
        elif kind(value) == "bare" and body.dialect.others == "refused":
            self.exercised.add(yieldables.BARE_OBJECT_NEVER_HANGS)
        body.waits_for = None
        if seen.state == "rejected":
            body.caught = self.anything_failed = True

    def on_settled(self, event: e.Settled) -> None:
        body, seen = self.bodies[event.name], Outcome(event.state, event.value)
        fate = self.things.of_run(body)
        observed = f"{body.name} was {seen}"
        if body.settled:
            raise Broken(host.NEVER_CRASHES, f"{body.name} settles once", f"{observed} as well")
        if body.waits_for is not None:
            wait = self.things.of_yield(body.waits_for, body.dialect)
            if wait.outcomes:
                observed = f"it was not resumed, and {observed}"
                raise Broken(self._blame(body, wait.rule), _resumption(body, wait), observed)
        if not fate.allows(seen):
            raise Broken(self._blame(body, fate.rule), _settlement(body, fate), observed)
        body.settled = True
        self._credit(body, fate.rule)

    def on_altered(self, event: e.Altered) -> None:
        self.flag(yieldables.COLLECTIONS_LEFT_INTACT, f"{event.name} is unchanged", "it changed")

    def on_unhandled(self, event: Unhandled) -> None:
        observed = f"one with {event.reason}"
        self.strays.append(Violation(host.NO_STRAY_REJECTION, "no unhandled rejection", observed))

    def on_threw(self, event: Threw | Uncaught) -> None:
        """An error out of nowhere most likely comes from a special yield that is under way."""
        suspects = (rule for _, _, rule in self._owed_resumptions() if rule not in EVERYDAY_RULES)
        raise fault(next(suspects, host.NEVER_CRASHES), event)

    on_uncaught = on_threw

    def on_idled(self, event: Idled) -> None:
        for body, fate, rule in self._owed_resumptions():
            raise Broken(rule, _resumption(body, fate), "it was not resumed")
        for body in self.bodies.values():
            if body.waits_for is not None:
                self._check_started(body, body.waits_for)
            if body.kind in NESTED or body.settled:
                continue
            if not body.started:
                raise Broken(self._blame_start(body), f"{body.name} begins", "it never began")
            fate = self.things.of_run(body)
            if fate.outcomes:
                rule = self._blame(body, fate.rule)
                raise Broken(rule, _settlement(body, fate), f"{body.name} stayed pending")
            self.exercised.add(fate.rule)

    def _answer(self, thing: Thing, outcome: Outcome, rule: Rule | None = None) -> None:
        if not isinstance(thing, Body) and self.things.is_adoption(outcome):
            unwraps = declared(self.scope).unwraps or not {"co", "wrap"} & self.scope.features
            if thing.kind != "thenable" or not unwraps:
                raise Unspecified
        if thing.outcome and thing.kind not in CALLED:
            raise Unspecified
        thing.answers += 1
        self.then_threw |= rule is yieldables.THROWING_THEN_THROWN_IN
        if thing.outcome is None:
            thing.outcome, thing.rule, thing.answered_at = outcome, rule, self.now

    def _want(self, thing: Thing, body: Body) -> None:
        if thing.wanted and (thing.once_only or declared(self.scope).consumes):
            raise Unspecified
        thing.wanted += 1
        body.sources.append(thing)
        if isinstance(thing, Body) and thing.kind.startswith("generator"):
            thing.dialect = body.dialect

    def _running(self, name: str) -> Body:
        body = self.bodies[name]
        if body.waits_for is not None:
            fate = self.things.of_yield(body.waits_for, body.dialect)
            raise Broken(self._blame(body, fate.rule), _resumption(body, fate), "it was closed")
        return body

    def _blame_misfit(self, value: Value, dialect: Dialect, fate: Fate, seen: Outcome) -> Rule:
        if seen in fate.overtaken:
            return yieldables.FIRST_FAILURE_WINS
        if fate.rule not in GATHERING:
            return fate.rule
        words = WORD.findall(seen.value)
        leaves = list(self.things.leaves(value, dialect))
        if any(leaf in words and isinstance(self.things.get(leaf), Group) for leaf in leaves):
            return yieldables.COLLECTIONS_LEFT_INTACT
        plain = (leaf for leaf in leaves if self.things.kind(leaf) not in dialect.awaited)
        return fate.rule if all(leaf in words for leaf in plain) else yieldables.PLAIN_MEMBERS_KEPT

    def _delivered(self, thing: Thing, body: Body, fate: Fate) -> None:
        thing.delivered += 1
        if thing.kind == "thunk":
            if thing.started < thing.delivered:
                raise _miscalled(thing, thing.delivered)
            self.exercised.add(yieldables.THUNK_CALLED_ONCE)
        elif thing.kind == "promise" and self._resumes_later(body.dialect):
            if self.calls:
                self.flag(bodies.RESUMES_LATER, f"{body.name} resumes in a job", "it did at once")
            self.exercised.add(bodies.RESUMES_LATER)
        elif isinstance(thing, Group):
            if not fate.failed and "thunk" in body.dialect.awaited:
                for leaf in dict.fromkeys(self.things.leaves(thing.name, body.dialect)):
                    if self.things.kind(leaf) == "thunk":
                        self._delivered(self.things[leaf], body, fate)
            waited = [self.things.kind(member) in body.dialect.awaited for member in thing.members]
            if fate.overtaken:
                self.exercised.add(yieldables.FIRST_FAILURE_WINS)
            if not fate.failed and any(waited):
                self.exercised.add(yieldables.COLLECTIONS_LEFT_INTACT)
            if not fate.failed and not all(waited):
                self.exercised.add(yieldables.PLAIN_MEMBERS_KEPT)

    def _resumes_later(self, dialect: Dialect) -> bool:
        """Promises that call their handlers at once are the promise layer's concern."""
        return dialect.like_promises and self.scope.traits.get("dispatch") != "inline"

    def _owed_resumptions(self) -> Iterator[tuple[Body, Fate, Rule]]:
        for body in self.bodies.values():
            if body.waits_for is None:
                continue
            fate = self.things.of_yield(body.waits_for, body.dialect)
            if kind(body.waits_for) == "bare" and body.dialect.others == "refused":
                yield body, fate, yieldables.BARE_OBJECT_NEVER_HANGS
            elif fate.outcomes:
                yield body, fate, self._blame(body, fate.rule)

    def _check_started(self, body: Body, value: Value) -> None:
        """The body still waits at an idle point, so all that it waits for must be under way."""
        rule = self.things.of_yield(value, body.dialect).rule
        self._credit(body, rule)
        for leaf in self.things.leaves(value, body.dialect):
            if self.things.kind(leaf) in CALLED | NESTED:
                at_stake = rule if leaf == value else yieldables.MEMBERS_RUN_TOGETHER
                if not self.things[leaf].started:
                    raise Broken(self._blame(body, at_stake), f"{leaf} is started", "it was not")
                self.exercised.add(at_stake)

    def _peculiarities(self, body: Body) -> Iterator[Rule]:
        """The rules for what is special about the body's past."""
        yield from (
            COUNTS_ONCE[source.kind]
            for source in body.sources
            if source.answers > 1 and source.started
        )
        if len(self.shared) > 1 and body in self.shared:
            yield bodies.WRAP_IS_REUSABLE

    def _credit(self, body: Body, rule: Rule) -> None:
        self.exercised.update((rule, *self._peculiarities(body)))
        if body.caught and body.waits_for is not None:
            self.exercised.add(bodies.GOES_ON_AFTER_ERROR)

    def _blame(self, body: Body, rule: Rule) -> Rule:
        """What is special about a body is the first suspect, unless `rule` is known to break."""
        if rule in self.scope.broken:
            return rule
        if body.caught and body.waits_for is not None and rule in EVERYDAY_RULES:
            rule = bodies.GOES_ON_AFTER_ERROR
        return next(self._peculiarities(body), rule)

    def _blame_start(self, body: Body) -> Rule:
        nested = body.kind in NESTED
        return yieldables.GENERATORS_NEST if nested else self._blame(body, bodies.STARTS_AT_ONCE)

    def _blame_meddling(self) -> Rule:
        """The target called or ran something that it should have passed on or refused."""
        passing = (yieldables.OTHER_VALUES_COME_BACK, yieldables.BAD_YIELD_THROWN_IN)
        suspects = (fate.rule for _, fate, _ in self._owed_resumptions() if fate.rule in passing)
        return next(suspects, bodies.RETURN_FULFILS)


def _miscalled(thunk: Thing, times: int) -> Broken:
    expected = f"{thunk.name} is called {'once' if times == 1 else f'{times} times'}"
    return Broken(yieldables.THUNK_CALLED_ONCE, expected, f"the count was {thunk.started}")


def _arrival(outcome: Outcome) -> str:
    if outcome.state == "fulfilled":
        return f"resumes with {outcome.value}"
    return f"has {outcome.value} thrown in"


def _resumption(body: Body, fate: Fate) -> str:
    what = ", or ".join(dict.fromkeys(map(_arrival, fate.outcomes))) or "waits"
    return f"where it yields {body.waits_for}, {body.name} {what}"


def _settlement(body: Body, fate: Fate) -> str:
    return f"{body.name} is {fate.outcomes[0] if fate.outcomes else 'pending'}"
