"""Judges a trace of the pool layer."""

from dataclasses import dataclass
from typing import get_args

from promisecheck.layers.evidence import EvidenceMonitor, Proven
from promisecheck.layers.pool import events as e
from promisecheck.layers.pool import rules
from promisecheck.layers.pool.steps import Ending, Failure
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope

FAILURES = get_args(Failure)
UNUSUAL_FAILURES = set(FAILURES) - {"error"}


@dataclass(slots=True)
class Task:
    name: Name
    ending: Ending
    unseen: bool
    rank: int
    """Tasks of a lower rank start first."""
    started: bool = False
    ended: bool = False
    completed: bool = False
    cancelled: bool = False


class PoolMonitor(EvidenceMonitor):
    """Workers race to log their starts, so the order of those is judged only at idle points."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.size = self.running = self.turn = 0
        self.by_turn = scope.traits.get("start_order") == "by-turn"
        self.tasks: dict[Name, Task] = {}
        self.newest: Task | None = None
        """Of the tasks that have started, the one of the highest rank."""
        self.latest: Task | None = None
        """The last to be submitted, of those whose start can be seen."""
        self.passed_over: Task | None = None
        """One that could have been started out of order, when another was started."""

    def culprit(self, otherwise: Rule = rules.LOOP_STAYS_LIVE) -> Rule:
        if not self.hazards or not self.scope.wants(otherwise):
            return otherwise
        return next((rule for rule in self.hazards if rule in self.scope.broken), self.hazards[-1])

    def on_opened(self, event: e.Opened) -> None:
        self.size = event.size

    def on_submitted(self, event: e.Submitted) -> None:
        rank = self.turn if self.by_turn else self.now
        task = self.tasks[event.name] = Task(event.name, event.ending, event.unseen, rank)
        if not task.unseen:
            self.latest = task

    def on_started(self, event: e.Started) -> None:
        name, task = event.name, self.tasks[event.name]
        if task.started:
            evidence = [f"started {name}"] * 2
            raise Proven(rules.EXACTLY_ONCE, f"{name} starts once", "twice", *evidence)
        if event.at_home:
            expected, observed = f"{name} runs on a worker", "it ran on the loop's thread"
            raise Proven(rules.WORK_OFF_LOOP, expected, observed, f"started {name} at_home=true")
        task.started = True
        self.running += 1
        if self.running > self.size:
            expected, observed = f"at most {self.size} running", str(self.running)
            self.stop_unless_known(
                Proven(rules.NEVER_EXCEEDED, expected, observed, f"started running>{self.size}")
            )
        if self.newest is None or task.rank > self.newest.rank:
            self.newest = task
        if self.latest and self.latest.rank > task.rank:
            self.passed_over = self.latest
        self.exercised.add(rules.WORK_OFF_LOOP)

    def on_ended(self, event: e.Ended) -> None:
        task = self.tasks[event.name]
        task.ended = True
        self.running -= 1
        if task.ending in UNUSUAL_FAILURES:  # It may cost the pool a worker.
            self.note(rules.DELIVERY[task.ending])

    def on_completed(self, event: e.Completed) -> None:
        name, task = event.name, self.tasks[event.name]
        if task.completed:
            evidence = [f"completed {name}"] * 2
            raise Proven(rules.EXACTLY_ONCE, f"{name} completes once", "twice", *evidence)
        task.completed = True
        if not event.at_home and self.scope.allows(rules.COMPLETES_ON_LOOP):
            expected, sign = f"{name} completes on the loop", f"completed {name} at_home=false"
            self.prove(rules.COMPLETES_ON_LOOP, expected, "it did so on another thread", sign)
        self.exercised |= {rules.COMPLETES_ON_LOOP, rules.EXACTLY_ONCE, self._delivery(task)}
        if not task.cancelled:
            self.exercised.update(self.hazards)
        if not (task.cancelled and event.state == "rejected"):
            self._check_outcome(event, task)
        if event.throws:
            self.note(rules.CALLBACK_ERROR)

    def on_cancelled(self, event: e.Cancelled) -> None:
        task = self.tasks[event.name]
        task.cancelled |= not task.completed
        self.note(rules.CANCEL_SPARES_OTHERS)

    def on_shut(self, event: e.Shut) -> None:
        self.note(rules.SHUTDOWN)

    def on_rested(self, event: e.Rested) -> None:
        self.turn += 1
        if self.running == self.size:
            self.exercised |= {rules.BOUND_IS_REACHED, rules.LOOP_STAYS_LIVE}
        if event.next and self.newest:
            self.exercised.add(rules.NEVER_EXCEEDED)
            self._check_order(self.tasks[event.next], self.newest)

    def on_missing(self, event: e.Missing) -> None:
        name, task = event.name, self.tasks[event.name]
        sign = f"missing awaited={event.awaited}"
        if event.awaited == "completion":
            rule = self._delivery(task)
            rule = rule if task.cancelled else self.culprit(rule)
            raise Proven(rule, f"{name} completes", "it never did", sign)
        # A loop that blocks starts nothing either.
        blocks = rules.LOOP_STAYS_LIVE in self.scope.broken
        rule = rules.LOOP_STAYS_LIVE if blocks else self.culprit(rules.BOUND_IS_REACHED)
        expected = f"{name} runs, with {self.running} of {self.size} workers busy"
        raise Proven(rule, expected, "it never did", sign)

    def on_unresponsive(self, event: e.Unresponsive) -> None:
        raise Proven(self.culprit(), "the loop runs a callback", "it never did", "unresponsive")

    def _check_order(self, waiting: Task, started: Task) -> None:
        first, second = waiting.name, started.name
        if waiting.rank < started.rank:
            expected = f"{first} starts before {second}"
            observed = f"{second} started while {first} waited"
            before = f"submitted {first}", f"submitted {second}", f"started {second}"
            self.prove(rules.STARTS_IN_ORDER, expected, observed, *before, f"rested next={first}")
        elif self.passed_over and not (self.passed_over.started or self.passed_over.cancelled):
            self.exercised.add(rules.STARTS_IN_ORDER)

    def _check_outcome(self, event: e.Completed, task: Task) -> None:
        name, rule = task.name, self._delivery(task)
        state = "rejected" if task.ending in FAILURES else "fulfilled"
        sign = f"completed {name} state={event.state}"
        # Coroutines cannot pass StopIteration on, so libraries put another error in its place.
        if event.state != state or (event.value != "own" and task.ending != "stop_iteration"):
            rule = rule if task.ended or task.unseen else self.culprit(rule)
            value = "its own outcome" if event.value == "own" else event.value
            expected = f"{name} is {state} with its own outcome"
            sign += "" if event.state != state else " value!own"
            self.prove(rule, expected, f"it was {event.state} with {value}", sign)
        elif not (task.ended or task.unseen):
            expected, observed = f"{name} completes after its work", "it completed before"
            self.prove(rule, expected, observed, f"completed {name}", f"ended {name}")

    def _delivery(self, task: Task) -> Rule:
        plain = rules.DELIVERY["error" if task.ending in FAILURES else "value"]
        if plain in self.scope.broken:
            return plain
        return rules.CANCELLED_COMPLETES if task.cancelled else rules.DELIVERY[task.ending]
