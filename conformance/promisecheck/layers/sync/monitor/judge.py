"""The monitor of the sync layer. It keeps what is due to a primitive, under this layer's rules."""

from msgspec.structs import replace

from promisecheck.layers.group import events as of_tasks
from promisecheck.layers.group import rules as task_rules
from promisecheck.layers.group.monitor.state import Wait
from promisecheck.layers.sync import blame, rules
from promisecheck.layers.sync.monitor.primitives import AT_PRIMITIVE, PrimitiveMonitor
from promisecheck.model.observation import Course
from promisecheck.model.program import Name
from promisecheck.model.rule import Judgement, Rule, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled, Trace


class SyncMonitor(PrimitiveMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.judged_kinds = AT_PRIMITIVE
        if "own_events" in scope.features:
            self.judged_kinds |= {"wait"}
        self.uses: dict[Name, Wait] = {}
        """Each wait at one of the library's primitives, also once it has ended."""
        self.shielded: set[Wait] = set()
        """Those that were blocked at an idle point, while a shield held off a cancel."""

    def judge(self, trace: Trace) -> Judgement:
        """What goes wrong away from any primitive ends the trace, and is for the group layer."""
        judgement = super().judge(trace)
        violations = [
            replace(violation, rule=self._blamed(violation, trace))
            for violation in judgement.violations
            if self._is_at_primitive(violation)
        ]
        return Judgement(violations, {rule for rule in judgement.exercised if rule.layer == "sync"})

    # What is exercised, whatever the primitive

    def on_began(self, event: of_tasks.Began) -> None:
        super().on_began(event)
        if event.kind in self.judged_kinds:
            self.uses[event.name] = self.waits[event.name]

    def on_raised(self, event: of_tasks.Raised) -> None:
        wait = self.uses.get(event.name)
        if wait and not wait.until and event.exception == of_tasks.CANCELLED:
            self.exercised.add(rules.CANCELS_PASS_THROUGH)
            if any(cause.is_native for cause in wait.task.causes):
                self.exercised.add(blame.for_native_cancel(self.kinds.get(wait.began.on)))
        super().on_raised(event)

    def on_returned(self, event: of_tasks.Returned) -> None:
        if wait := self.uses.get(event.name):
            self.exercised.add(rules.NO_STRAY_ERROR)
            if wait.began.kind == "wait" and wait.since < self.idle_since:
                is_set = wait.began.on in self.set_events
                self.exercised.add(rules.EVENT_WAKES_ALL if is_set else rules.CLEAR_SPARES_WOKEN)
        super().on_returned(event)

    def check_waiting(self, wait: Wait) -> None:
        super().check_waiting(wait)
        if wait.began.name in self.uses and self._is_shielded(wait):
            self.shielded.add(wait)

    def forget(self, wait: Wait) -> None:
        super().forget(wait)
        if wait in self.shielded and not self.possible_at(wait.task.top):
            self.exercised.add(rules.SHIELDED_WAIT_IS_SERVED)

    # What is broken

    def _is_at_primitive(self, violation: Violation) -> bool:
        if violation.rule.layer == "sync" or not isinstance(violation.observation, Course):
            return True
        first = violation.observation.subjects[0]
        if first in self.uses:
            return True
        if block := self.frames.get(first):
            # An error from within, and from no wait, is that of a step such as `set` or `close`.
            is_from_within = block is block.task or bool(block.body and block.body.errors)
            return violation.rule is task_rules.NO_STRAY_ERROR and is_from_within
        # A wait that misses a cancel names those that may have swallowed it.
        return bool(self._uses_in(violation))

    def _blamed(self, violation: Violation, trace: Trace) -> Rule:
        rule, uses = violation.rule, self._uses_in(violation)
        if self.has_native_cancel:
            named = [use.began.on for use in uses] or self.kinds
            return blame.for_native_cancel(next(filter(None, map(self.kinds.get, named)), None))
        if rule.layer != "sync":
            rule = blame.at_primitive(rule, self.has_cleared)
        is_left_waiting = (
            isinstance(trace[violation.at], Idled) and rule is not rules.CANCELS_PASS_THROUGH
        )
        if is_left_waiting and rule not in self.scope.broken and any(map(self._is_shielded, uses)):
            return rules.SHIELDED_WAIT_IS_SERVED
        return rule

    def _uses_in(self, violation: Violation) -> list[Wait]:
        observation = violation.observation
        subjects = observation.subjects if isinstance(observation, Course) else ()
        return [self.uses[name] for name in subjects if name in self.uses]

    def _is_shielded(self, wait: Wait) -> bool:
        """Whether it still waits, behind a shield that holds off a cancel."""
        return wait.began.name in self.waits and bool(self.around(wait.task.top).held)
