"""Adds ECMAScript's job counts to the monitor, for programs that count jobs in every turn."""

from bisect import bisect

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.fates import Thing
from promisecheck.layers.executor.monitor import ExecutorMonitor
from promisecheck.layers.executor.rules import host
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled


class JobCountMonitor(ExecutorMonitor):
    """Time is the depth of a job: one that is queued at time t runs at t + 1."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.ticks: list[int] = []
        """The index of each event that moved time on."""
        self.yielded: dict[Name, int] = {}
        self.called: dict[Name, int] = {}
        self.next_turn = 0
        """The index of the event that opens the first turn which is not known to be counted."""
        self.counting = False

    @property
    def time(self) -> int:
        return len(self.ticks)

    def on_counting(self, event: e.Counting) -> None:
        self.counting = self.now == self.next_turn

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
        value, since = self.bodies[event.body].waits_for, self.yielded[event.body]
        super().on_resumed(event)
        assert value is not None
        if self.things.kind(value) == "promise":
            ready = max(since, self._settled(self.things[value]))
        else:
            ready = self._resolved(value, since)
        self._expect(host.AWAIT_JOB_COUNT, f"{event.body} resumes", ready + 1)

    def on_settled(self, event: e.Settled) -> None:
        super().on_settled(event)
        ready = max(self.called[event.name], self._settled(self.things[event.name]))
        self._expect(host.RETURN_JOB_COUNT, f"the handler of {event.name} runs", ready + 1)

    def _settled(self, promise: Thing, asked: int = 0) -> int:
        """When a promise is settled, or one that is decided by a call of `then` at `asked`."""
        assert promise.outcome
        answered = max(asked, bisect(self.ticks, promise.answered_at))
        if self.things.is_adoption(promise.outcome):
            return self._resolved(promise.outcome.value, answered)
        return answered

    def _resolved(self, value: Value, time: int) -> int:
        """When a promise is settled that is resolved with `value` at `time`."""
        thing = self.things.get(value)
        if thing and thing.kind in ("promise", "foreign"):
            return max(time + 1, self._settled(thing)) + 1
        if thing and thing.kind == "thenable" and not thing.unreadable:
            return self._settled(thing, asked=time + 1)
        return time

    def _expect(self, rule: Rule, what: str, time: int) -> None:
        if self.counting and time != self.time:
            self.counting = False  # Every later count would be off too.
            self.flag(rule, f"{what} in job {time}", f"it did in job {self.time}")
        elif self.counting:
            self.exercised.add(rule)
