"""The monitor of the group layer: that of tasks and blocks, and who wins a tie."""

from msgspec.structs import replace

from promisecheck.layers.group import blame, rules, traits
from promisecheck.layers.group import events as e
from promisecheck.layers.group.monitor.blocks import BlockMonitor, End
from promisecheck.layers.group.monitor.state import Wait
from promisecheck.layers.group.monitor.tasks import broken
from promisecheck.model.rule import Judgement
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Trace


class GroupMonitor(BlockMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.cancel_wins = traits.WOKEN_THEN_CANCELLED.of(scope) == "raises"
        self.last_idle = 0
        self.woken: set[Wait] = set()
        """The waits that were blocked, with no cancel in sight, when their event was set."""

    def on_idled(self, event: object) -> None:
        super().on_idled(event)
        self.last_idle = self.now

    def on_was_set(self, event: e.WasSet) -> None:
        for task in self.live.values():
            wait = task.wait
            is_blocked = wait and wait.began.on == event.name and wait.since < self.last_idle
            if wait and is_blocked and not any(self.around(task.top)):
                self.woken.add(wait)
        super().on_was_set(event)

    def end_wait(self, wait: Wait, event: End, outcome: e.Thrown) -> None:
        cause = wait in self.woken and self.owed_at(wait.task.top)
        if cause and cause.owner is wait.task and not cause.is_native:
            rule = rules.CANCEL_WINS if self.cancel_wins else rules.WAKE_UP_WINS
            if outcome.is_cancel != self.cancel_wins:
                expected = f"raises {e.CANCELLED}" if self.cancel_wins else "returns"
                self.stop_unless_known(broken(rule, expected, event, event.name))
            self.exercised.add(rule)
        super().end_wait(wait, event, outcome)

    def judge(self, trace: Trace) -> Judgement:
        judgement = super().judge(trace)
        if not self.has_native_cancel:
            return judgement
        violations = [
            replace(each, rule=blame.after_native_cancel(each.rule))
            for each in judgement.violations
        ]
        kept = judgement.exercised | {rules.NATIVE_CANCEL_IS_HARMLESS}
        return Judgement(violations, set() if violations else kept)
