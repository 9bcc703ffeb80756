"""Judges a trace: every resumption must be enabled, and none may be owed at an idle point."""

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.blame import Blame, is_refused_bare
from promisecheck.layers.executor.dialects import CALLED, COROUTINE, NESTED, dialect_of
from promisecheck.layers.executor.fates import (
    GATHERING,
    Body,
    Fate,
    Group,
    Thing,
    Things,
    Unspecified,
    called_back,
)
from promisecheck.layers.executor.rules import bodies, host, yieldables
from promisecheck.layers.monitor import Broken, Monitor, Violation, fault
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Judgement
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled, Outcome, Threw, Trace, Uncaught, Unhandled
from promisecheck.model.values import ANY_ERROR

THROWN_IN = {
    "thenable": yieldables.THROWING_THEN_THROWN_IN,
    "thunk": yieldables.THROWING_THUNK_THROWN_IN,
}


class ExecutorMonitor(Monitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.things = Things(scope)
        self.bodies = self.things.bodies
        self.blame = Blame(self.things, scope)
        self.inline = scope.traits.get("dispatch") == "inline"
        self.calls: list[e.Starting | None] = []
        """The program's calls into the target that have not returned."""
        self.unhandled: list[Value] = []
        self.any_failed = self.then_threw = False

    def judge(self, trace: Trace) -> Judgement:
        try:
            judgement = super().judge(trace)
        except Unspecified:
            return Judgement([], set())
        if self.derailed:
            return judgement
        # A stray rejection is the symptom of many faults, so it counts only on its own. And a
        # `then` that throws may leave the other members of its collection unattended.
        if "reports" in self.scope.features and not self.then_threw:
            if self.unhandled:
                observed = f"one with {self.unhandled[0]}"
                stray = Violation(host.NO_STRAY_REJECTION, "no unhandled rejection", observed)
                judgement.violations.append(stray)
            elif self.any_failed:
                judgement.exercised.add(host.NO_STRAY_REJECTION)
        judgement.exercised.add(host.NEVER_CRASHES)
        return judgement

    # What the program does

    def on_made(self, event: e.Made) -> None:
        if event.kind in NESTED:
            # A generator takes the dialect of the body that yields it.
            self.things.add(Body(event.name, event.kind, once_only=True, dialect=COROUTINE))
            return
        thing = Thing(event.name, event.kind, once_only=event.throws)
        self.things.add(thing)
        if event.unreadable:
            thing.unreadable = True
            self._throw_from(thing, event.unreadable)

    def on_collected(self, event: e.Collected) -> None:
        self.things.add(Group(event.name, "dict" if event.keyed else "list", members=event.members))

    def on_settling(self, event: e.Settling) -> None:
        thing = self.things[event.name]
        match event.how:
            case "throw":
                self._throw_from(thing, event.value)
                return
            case "cancel":
                outcome = Outcome("rejected", ANY_ERROR)
                self.things.answer(thing, outcome, self.now, host.CANCELLED_YIELD_RESUMES)
            case "resolve":
                self.things.answer(thing, Outcome("fulfilled", event.value), self.now)
            case "reject":
                self.things.answer(thing, Outcome("rejected", event.value), self.now)
        self.calls.append(None)

    def on_calling_back(self, event: e.CallingBack) -> None:
        self.things.answer(self.things[event.name], called_back(event.arguments), self.now)
        self.calls.append(None)

    def on_starting(self, event: e.Starting) -> None:
        body = Body(event.name, "promise", dialect=dialect_of(event.via, self.scope))
        body.arguments = event.arguments if event.via == "wrap" else None
        self.things.add(body)
        self.calls.append(event)
        if event.via == "shared":
            self.things.shared.append(body)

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
            self.flag(self.blame.for_start(self.bodies[call.name]), expected, "it had not begun")

    def on_yielded(self, event: e.Yielded) -> None:
        body = self._running(event.body)
        body.waits_for = event.value
        if not body.dialect.treats(self.things.kind(event.value)):
            raise Unspecified
        for value in self.things.leaves(event.value, body.dialect):
            if self.things.kind(value) in body.dialect.awaited:
                self.things.want(self.things[value], body)

    def on_cleaning_up(self, event: e.CleaningUp) -> None:
        self._running(event.body)

    def on_ended(self, event: e.Ended) -> None:
        body = self._running(event.body)
        outcome = Outcome(event.state, event.value)
        if self.things.is_adoption(outcome):
            if not body.dialect.like_promises:
                raise Unspecified
            self.things.want(self.things[event.value], body)
        self.things.answer(body, outcome, self.now)

    # What the target does

    def on_asked(self, event: e.Asked) -> None:
        thing = self.things[event.name]
        thing.started += 1
        if not thing.wanted:
            raise Broken(self.blame.for_meddling(), f"{thing.name} is not called", "it was called")
        if thing.kind == "thunk" and thing.started > thing.wanted:
            raise _miscalled(thing, thing.wanted)

    def on_began(self, event: e.Began) -> None:
        body = self.bodies.get(event.body)
        if body is None:
            expected = f"{event.body} begins when it is called"
            raise Broken(bodies.WRAP_PASSES_ARGUMENTS, expected, "it began when it was wrapped")
        if body.started:
            raise Broken(self.blame.for_start(body), f"{body.name} begins once", "it began again")
        if body.kind in NESTED and not body.wanted:
            raise Broken(self.blame.for_meddling(), f"{body.name} is not run", "it was run")
        body.started = 1
        if body.arguments is not None and body.arguments != event.arguments:
            expected, observed = (f"({', '.join(a)})" for a in (body.arguments, event.arguments))
            self.flag(bodies.WRAP_PASSES_ARGUMENTS, f"{body.name} gets {expected}", observed)
        elif body.arguments:
            self.exercised.add(bodies.WRAP_PASSES_ARGUMENTS)

    def on_resumed(self, event: e.Resumed) -> None:
        body = self.bodies[event.body]
        value, seen = body.waits_for, Outcome(event.state, event.value)
        assert value is not None
        fate = self.things.of_yield(value, body.dialect)
        if fate.rule in GATHERING and not fate.allows(seen):
            seen = Outcome(seen.state, self.things.opened(seen.value, value, body.dialect))
        if not fate.allows(seen):
            rule = self.blame.for_resumption(body, value, fate, seen)
            raise Broken(rule, _resumption(body, fate), f"it {_arrival(seen)}")
        self.exercised.update(self.blame.at_stake(body, fate.rule))
        if self.things.kind(value) in body.dialect.awaited:
            self._delivered(self.things[value], body, fate)
        elif is_refused_bare(value, body.dialect):
            self.exercised.add(yieldables.BARE_OBJECT_NEVER_HANGS)
        body.waits_for = None
        if seen.state == "rejected":
            body.caught = self.any_failed = True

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
                rule = self.blame.for_body(body, wait.rule)
                raise Broken(rule, _resumption(body, wait), observed)
        if not fate.allows(seen):
            raise Broken(self.blame.for_body(body, fate.rule), _settlement(body, fate), observed)
        body.settled = True
        self.exercised.update(self.blame.at_stake(body, fate.rule))

    def on_altered(self, event: e.Altered) -> None:
        self.flag(yieldables.COLLECTIONS_LEFT_INTACT, f"{event.name} is unchanged", "it changed")

    def on_unhandled(self, event: Unhandled) -> None:
        self.unhandled.append(event.reason)

    def on_threw(self, event: Threw | Uncaught) -> None:
        raise fault(self.blame.for_error(), event)

    on_uncaught = on_threw

    # What the target owes

    def on_idled(self, event: Idled) -> None:
        for body, fate, rule in self.blame.owed_resumptions():
            raise Broken(rule, _resumption(body, fate), "it was not resumed")
        for body in self.bodies.values():
            if body.waits_for is not None:
                self._check_started(body, body.waits_for)
            if body.kind in NESTED or body.settled:
                continue
            if not body.started:
                raise Broken(self.blame.for_start(body), f"{body.name} begins", "it never began")
            fate = self.things.of_run(body)
            if fate.outcomes:
                rule = self.blame.for_body(body, fate.rule)
                raise Broken(rule, _settlement(body, fate), f"{body.name} stayed pending")
            self.exercised.add(fate.rule)

    def _throw_from(self, thing: Thing, reason: Value) -> None:
        self.things.answer(thing, Outcome("rejected", reason), self.now, THROWN_IN[thing.kind])
        self.then_threw |= thing.kind == "thenable"

    def _running(self, name: Name) -> Body:
        body = self.bodies[name]
        if body.waits_for is not None:
            fate = self.things.of_yield(body.waits_for, body.dialect)
            rule = self.blame.for_body(body, fate.rule)
            raise Broken(rule, _resumption(body, fate), "it was closed")
        return body

    def _delivered(self, thing: Thing, body: Body, fate: Fate) -> None:
        thing.delivered += 1
        if thing.kind == "thunk":
            if thing.started < thing.delivered:
                raise _miscalled(thing, thing.delivered)
            self.exercised.add(yieldables.THUNK_CALLED_ONCE)
        elif isinstance(thing, Group):
            self._gathered(thing, body, fate)
        # Promises that call their handlers at once are the promise layer's concern.
        elif thing.kind == "promise" and body.dialect.like_promises and not self.inline:
            if self.calls:
                self.flag(bodies.RESUMES_LATER, f"{body.name} resumes in a job", "it did at once")
            self.exercised.add(bodies.RESUMES_LATER)

    def _gathered(self, group: Group, body: Body, fate: Fate) -> None:
        if fate.overtaken:
            self.exercised.add(yieldables.FIRST_FAILURE_WINS)
        if fate.failed:
            return
        awaited = body.dialect.awaited
        for leaf in dict.fromkeys(self.things.leaves(group.name, body.dialect)):
            if self.things.kind(leaf) == "thunk":
                self._delivered(self.things[leaf], body, fate)
        for member in group.members:
            if self.things.kind(member) in awaited:
                self.exercised.add(yieldables.COLLECTIONS_LEFT_INTACT)
            else:
                self.exercised.add(yieldables.PLAIN_MEMBERS_KEPT)

    def _check_started(self, body: Body, value: Value) -> None:
        """The body still waits at an idle point, so all that it waits for must be under way."""
        rule = self.things.of_yield(value, body.dialect).rule
        self.exercised.update(self.blame.at_stake(body, rule))
        for leaf in self.things.leaves(value, body.dialect):
            if self.things.kind(leaf) in CALLED | NESTED:
                at_stake = rule if leaf == value else yieldables.MEMBERS_RUN_TOGETHER
                if not self.things[leaf].started:
                    culprit = self.blame.for_body(body, at_stake)
                    raise Broken(culprit, f"{leaf} is started", "it was not")
                self.exercised.add(at_stake)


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
