"""Judges a trace of the loop layer."""

from dataclasses import dataclass

from promisecheck.layers.evidence import EvidenceMonitor, Proven
from promisecheck.layers.loop import events as e
from promisecheck.layers.loop import rules
from promisecheck.layers.loop.steps import DISTANT_MS
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope

ROUNDING_MS = 0.001
"""What floating-point clocks may lose."""


@dataclass(slots=True)
class Callback:
    scheduled: e.Scheduled
    index: int
    """Of the event that set it."""
    parent: "Callback | None"
    ran_at: int | None = None
    cancelled: bool = False
    threw: bool = False

    @property
    def name(self) -> Name:
        return self.scheduled.name

    @property
    def is_near(self) -> bool:
        """Whether it is an immediate, a post or a timer that falls due while the program runs."""
        return self.scheduled.via not in ("job", "forever") and self.scheduled.ms < DISTANT_MS


class LoopMonitor(EvidenceMonitor):
    """An order counts as broken only when the overtaken callback runs: it may be lost instead."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.slack = float(scope.traits.get("timer_resolution", 0)) * 1000 + ROUNDING_MS
        self.ties_in_order = scope.traits.get("timer_ties") == "in-order"
        self.infinite_delay = str(scope.traits.get("infinite_delay"))
        self.by_deadline = scope.allows(rules.TIMERS_BY_DEADLINE)
        self.callbacks: dict[Name, Callback] = {}
        self.pending: dict[Name, Callback] = {}
        """Jobs are left out, as they can neither be cancelled nor overtake a job."""
        self.current: Callback | None = None
        self.last_callback: Callback | None = None
        """The last to run that was not a job."""
        self.newest: dict[float | None, Callback] = {}
        """For each delay, and None for immediates: of those that have run, the last to be set."""
        self.furthest: Callback | None = None
        """Of the timers that have fired, the one with the latest deadline."""
        self.starved: dict[Name, Name] = {}

    def culprit(self) -> Rule:
        if rules.CALLBACKS_RUN in self.scope.broken:
            return rules.CALLBACKS_RUN
        suspects = (rules.ERROR_IS_ISOLATED, rules.LATE_CANCEL, rules.CANCEL_SPARES_OTHERS)
        return next((rule for rule in suspects if rule in self.hazards), rules.CALLBACKS_RUN)

    def on_scheduled(self, event: e.Scheduled) -> None:
        name = event.name
        callback = self.callbacks[name] = Callback(event, self.now, self.current)
        if event.via == "forever":
            self.exercised.add(rules.INFINITE_DELAY)
            if event.refused != (self.infinite_delay == "refused"):
                observed = "it was refused" if event.refused else "it was accepted"
                self._break_infinite_delay(observed, _answered("scheduled", event))
        elif event.refused:
            sign = _answered("scheduled", event)
            raise Proven(self.culprit(), f"{name} is set", "the call threw", sign)
        if event.via != "job":
            self.pending[name] = callback

    def on_cancelled(self, event: e.Cancelled) -> None:
        name, sign = event.name, _answered("cancelled", event)
        if callback := self.pending.pop(name, None):
            callback.cancelled = True
            if callback.is_near:
                self.exercised.add(rules.CANCELLED_NEVER_RUNS)
            self.note(rules.CANCEL_SPARES_OTHERS)
            if event.refused:
                raise Proven(rules.CANCELLED_NEVER_RUNS, f"{name} is cancelled", "it threw", sign)
            return
        self.note(rules.LATE_CANCEL)
        declared = self.scope.traits.get("late_cancel")
        if declared and event.refused != (declared == "raises"):
            before = "cancelled" if self.callbacks[name].cancelled else "ran"
            ways = {False: "it returns", True: "it throws"}
            expected, observed = ways[not event.refused], ways[event.refused]
            self.prove(rules.LATE_CANCEL, expected, observed, f"{before} {name}", sign)

    def on_ran(self, event: e.Ran) -> None:
        name, callback = event.name, self.callbacks[event.name]
        self._check_manner(event, callback)
        if callback.ran_at is not None:
            raise Proven(rules.RUNS_ONCE, f"{name} runs once", "twice", *[f"ran {name}"] * 2)
        callback.ran_at = self.now
        if callback.cancelled:
            evidence = f"cancelled {name}", f"ran {name}"
            self.prove(rules.CANCELLED_NEVER_RUNS, f"{name} does not run", "it ran", *evidence)
            return
        self.pending.pop(name, None)
        self.exercised.update(self.hazards, (rules.CALLBACKS_RUN, rules.RUNS_ONCE))
        self._check_starvation(name, f"ran {name}")
        match callback.scheduled.via:
            case "job":
                self._check_job(callback)
            case "soon":
                self._check_order(rules.IMMEDIATES_IN_ORDER, None, callback)
            case "later":
                self._check_timer(event, callback)
            case "forever" if self.infinite_delay != "fires":
                self._break_infinite_delay("it fired", f"ran {name}")
        self.current = callback
        if callback.scheduled.via != "job":
            self.last_callback = callback

    def on_raised(self, event: e.Raised) -> None:
        self.callbacks[event.name].threw = True
        self.note(rules.ERROR_IS_ISOLATED)

    def on_starved(self, event: e.Starved) -> None:
        self.starved[event.name] = event.by

    def on_spun(self, event: e.Spun) -> None:
        self._check_starvation(event.name, f"spun {event.name}")
        if event.company:
            self.exercised.add(rules.LOOPS_INTERLEAVE)

    def on_missing(self, event: e.Missing) -> None:
        name, rule = event.name, self.culprit()
        if name in self.callbacks and self.callbacks[name].scheduled.via == "forever":
            rule = rules.INFINITE_DELAY
        raise Proven(rule, f"{name} runs", "it never did", f"missing {name}")

    def on_overslept(self, event: e.Overslept) -> None:
        expected, sign = f"{event.name} wakes the loop", f"overslept {event.name}"
        raise Proven(rules.POSTS_RUN_ON_LOOP, expected, "it slept on", sign)

    def on_rested(self, event: e.Rested) -> None:
        self.current = None
        if event.raised:
            self.exercised.add(rules.ERROR_IS_REPORTED)
        if event.raised != event.reported:
            counts = f"rested raised={event.raised} reported={event.reported}"
            expected = f"as many reports as errors, {event.raised}"
            self.prove(rules.ERROR_IS_REPORTED, expected, str(event.reported), counts)

    def _break_infinite_delay(self, observed: str, sign: str) -> None:
        ways = {"never": "it never fires", "fires": "it fires", "refused": "it is refused"}
        self.prove(rules.INFINITE_DELAY, ways[self.infinite_delay], observed, sign)

    def _check_manner(self, event: e.Ran, callback: Callback) -> None:
        name, posted = event.name, callback.scheduled.via == "post"
        if event.elsewhere:
            rule = rules.POSTS_RUN_ON_LOOP if posted else rules.RUNS_TO_COMPLETION
            expected = f"{name} runs on the loop's thread"
            self.stop_unless_known(
                Proven(rule, expected, "it ran on another", f"ran {name} elsewhere=true")
            )
        if event.nested:
            expected, observed = f"{name} waits its turn", "it ran inside other code"
            raise Proven(rules.RUNS_TO_COMPLETION, expected, observed, f"ran {name} nested=true")
        self.exercised.add(rules.RUNS_TO_COMPLETION)
        arguments = ",".join(map(str, range(callback.scheduled.arguments)))
        if event.arguments != arguments:
            expected, observed = f"{name}({arguments})", f"{name}({event.arguments})"
            sign = f"ran {name} arguments!{arguments}"
            self.prove(rules.GETS_ARGUMENTS, expected, observed, sign)
        elif arguments:
            self.exercised.add(rules.GETS_ARGUMENTS)
        if posted:
            self.exercised.add(rules.POSTS_RUN_ON_LOOP)

    def _check_starvation(self, name: Name, sign: str) -> None:
        if spinner := self.starved.get(name):
            expected = f"{name} runs while {spinner} spins"
            observed = f"it ran only when {spinner} had stopped"
            raise Proven(rules.LOOPS_INTERLEAVE, expected, observed, f"starved {name}", sign)

    def _check_job(self, job: Callback) -> None:
        # Node runs the jobs of a callback that threw only after the next callback.
        if job.parent and job.parent.threw:
            return
        last = self.last_callback
        if last and (last.ran_at or 0) > job.index:
            self._overtaken(rules.JOBS_FIRST, job, last, f"scheduled {job.name}")
        elif any(other.is_near for other in self.pending.values()):
            self.exercised.add(rules.JOBS_FIRST)

    def _check_order(self, rule: Rule, delay: float | None, callback: Callback) -> None:
        other = self.newest.setdefault(delay, callback)
        first, second = (callback, other) if callback.index < other.index else (other, callback)
        self.newest[delay] = second
        tied = delay is not None and second.scheduled.at - first.scheduled.until <= self.slack
        if first is second or (tied and not self.ties_in_order):
            return
        if first is callback:
            self._overtaken(rule, first, second, *(f"scheduled {c.name}" for c in (first, second)))
        elif (first.ran_at or 0) > second.index:
            self.exercised.add(rule)

    def _check_timer(self, event: e.Ran, timer: Callback) -> None:
        name, least = timer.name, timer.scheduled.ms - self.slack
        if event.waited < least:
            expected = f"{name} waits {timer.scheduled.ms:g} ms"
            observed = f"it fired after {event.waited:.3f} ms"
            self.stop_unless_known(
                Proven(rules.NEVER_EARLY, expected, observed, f"ran {name} waited<{least}")
            )
        if least > 0:
            self.exercised.add(rules.NEVER_EARLY)
        self._check_order(rules.EQUAL_DELAYS_IN_ORDER, timer.scheduled.ms, timer)
        if self.by_deadline:
            self._check_deadline(timer)

    def _check_deadline(self, timer: Callback) -> None:
        other = self.furthest or timer
        ours, theirs = timer.scheduled, other.scheduled
        if ours.ms != theirs.ms and (other.ran_at or 0) > timer.index:
            if self._is_surely_sooner(ours, theirs):
                evidence = self._due_sooner(timer, other)
                self._overtaken(rules.TIMERS_BY_DEADLINE, timer, other, *evidence)
            elif self._is_surely_sooner(theirs, ours):
                self.exercised.add(rules.TIMERS_BY_DEADLINE)
        self.furthest = timer if ours.at + ours.ms >= theirs.at + theirs.ms else other

    def _is_surely_sooner(self, timer: e.Scheduled, other: e.Scheduled) -> bool:
        return timer.until + timer.ms + self.slack < other.at + other.ms

    def _due_sooner(self, timer: Callback, other: Callback) -> tuple[str, str]:
        """Evidence that `timer` has the earlier deadline, as far as possible in any run."""
        sooner, later = f"scheduled {timer.name}", f"scheduled {other.name}"
        lead = other.scheduled.ms - timer.scheduled.ms - self.slack
        if timer.index < other.index and lead > 0:
            return sooner, later
        start = (0 if timer.scheduled.until < lead else other.scheduled.at) - ROUNDING_MS / 2
        sooner, later = f"{sooner} until<{start + lead}", f"{later} at>{start}"
        return (sooner, later) if timer.index < other.index else (later, sooner)

    def _overtaken(self, rule: Rule, slow: Callback, fast: Callback, *before: str) -> None:
        evidence = *before, f"ran {fast.name}", f"ran {slow.name}"
        self.prove(rule, f"{slow.name}, {fast.name}", f"{fast.name}, {slow.name}", *evidence)


def _answered(word: str, event: e.Scheduled | e.Cancelled) -> str:
    """Evidence that the call returned, or threw, as it did."""
    return f"{word} {event.name} refused={'true' if event.refused else 'false'}"
