"""The monitor of the group layer: that of groups, who wins a tie, and which rules are listed."""

from msgspec.structs import replace

from promisecheck.layers.group import blame, rules, traits
from promisecheck.layers.group import events as e
from promisecheck.layers.group.monitor.causes import broken
from promisecheck.layers.group.monitor.groups import TaskGroupMonitor
from promisecheck.layers.group.monitor.state import Wait
from promisecheck.model.rule import Judgement, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Trace


class GroupMonitor(TaskGroupMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.cancel_wins = traits.WOKEN_THEN_CANCELLED.of(scope) == "raises"
        self.last_idle = 0
        self.woken: set[Wait] = set()
        """The waits that were blocked, with no cancel in sight, when their event was set."""

    def judge(self, trace: Trace) -> Judgement:
        judgement = super().judge(trace)
        violations = list(map(self._reported, judgement.violations))
        exercised = judgement.exercised
        if self.has_native_cancel:
            exercised = set(map(blame.after_native_cancel, exercised))
        return Judgement(violations, exercised.difference(each.rule for each in violations))

    def _reported(self, violation: Violation) -> Violation:
        if any(cause.is_native and cause.since < violation.at for cause in self.causes):
            return replace(violation, rule=blame.after_native_cancel(violation.rule))
        return replace(violation, rule=blame.listed(violation.rule, self.scope))

    # A wake-up and a cancel in one turn

    def on_idled(self, event: object) -> None:
        super().on_idled(event)
        self.last_idle = self.now

    def on_was_set(self, event: e.WasSet) -> None:
        for wait in self.waits.values():
            is_blocked = wait.began.on == event.name and wait.since < self.last_idle
            if is_blocked and not any(self.around(wait.task.top)):
                self.woken.add(wait)
        super().on_was_set(event)

    def end_wait(self, wait: Wait, event: e.End, outcome: e.Thrown) -> None:
        cause = self.owed_at(wait.task.top) if wait in self.woken else None
        if cause and cause.owner is wait.task and not any(x.is_native for x in wait.task.causes):
            rule = rules.CANCEL_WINS if self.cancel_wins else rules.WAKE_UP_WINS
            if outcome.is_cancel != self.cancel_wins:
                expected = f"raises {e.CANCELLED}" if self.cancel_wins else "returns"
                self.stop_unless_known(broken(rule, expected, event, event.name))
            self.exercised.add(rule)
        super().end_wait(wait, event, outcome)
