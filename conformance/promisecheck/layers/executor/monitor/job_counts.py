"""Adds ECMAScript's job counts to the monitor, for programs that count jobs in every turn."""

from bisect import bisect

from promisecheck.layers.core.monitor import Named
from promisecheck.layers.executor import events as e
from promisecheck.layers.executor import rules
from promisecheck.layers.executor.monitor.expectations import Yieldable
from promisecheck.layers.executor.monitor.runs import ExecutorMonitor
from promisecheck.model.observation import Detail
from promisecheck.model.program import Value
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled, Occurrence


class JobCountMonitor(ExecutorMonitor):
    """Time is the depth of a job: one that is queued at time t runs at t + 1."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.ticks: list[int] = []
        """The index of each event that moved time on."""
        self.yielded, self.called = Named[int](), Named[int]()
        self.turn_began = 0
        self.next_turn = 0
        """The index of the event that opens the first turn which is not known to be counted."""
        self.counting = False

    @property
    def time(self) -> int:
        return len(self.ticks)

    def on_counting(self, event: e.Counting) -> None:
        self.counting, self.turn_began = self.now == self.next_turn, self.time

    def on_ticked(self, event: e.Ticked) -> None:
        self.ticks.append(self.now)

    def on_idled(self, event: Idled) -> None:
        super().on_idled(event)
        if self.counting:
            self.counting, self.next_turn = False, self.now + 1

    def on_starting(self, event: e.Starting) -> None:
        super().on_starting(event)
        self.called[event.name] = self.time
        self.counting &= self.bodies[event.name].dialect.counts_jobs

    def on_yielded(self, event: e.Yielded) -> None:
        super().on_yielded(event)
        self.yielded[event.body] = self.time

    def on_resumed(self, event: e.Resumed) -> None:
        body, since = self.bodies[event.body], self.yielded[event.body]
        value, nth = body.waits_for, body.resumptions
        super().on_resumed(event)
        assert value is not None
        if self.made.kind(value) == "promise":
            ready = max(since, self._settled(self.made[value]))
        else:
            ready = self._resolved(value, since)
        self._expect(rules.AWAIT_JOB_COUNT, event.named(event.body), ready + 1, nth)

    def on_settled(self, event: e.Settled) -> None:
        super().on_settled(event)
        ready = max(self.called[event.name], self._settled(self.made[event.name]))
        self._expect(rules.RETURN_JOB_COUNT, event.named(event.name), ready + 1)

    def _settled(self, promise: Yieldable, asked: int = 0) -> int:
        """When a promise is settled, or one that is decided by a call of `then` at `asked`."""
        assert promise.outcome
        answered = max(asked, bisect(self.ticks, promise.answered_at))
        if self.made.is_adoption(promise.outcome):
            return self._resolved(promise.outcome.value, answered)
        return answered

    def _resolved(self, value: Value, time: int) -> int:
        """When a promise is settled that is resolved with `value` at `time`."""
        item = self.made.get(value)
        if item and item.kind in ("promise", "foreign"):
            return max(time + 1, self._settled(item)) + 1
        if item and item.kind == "thenable" and not item.unreadable:
            return self._settled(item, asked=time + 1)
        return time

    def _expect(self, rule: Rule, what: Occurrence, time: int, nth: int | None = None) -> None:
        if self.counting and time != self.time:
            self.counting = False  # Every later count would be off too.
            due, seen = (str(each - self.turn_began) for each in (time, self.time))
            field = f"job depth of the {'handler' if nth is None else 'resumption'}"
            self.flag(rule, Detail(what, field, due, seen, nth))
        elif self.counting:
            self.exercised.add(rule)
