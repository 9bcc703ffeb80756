"""The monitor of the sync layer. It follows tasks and cancels as that of the group layer does."""

from math import inf

from msgspec.structs import replace

from promisecheck.layers.core.monitor import Named
from promisecheck.layers.group import events as of_tasks
from promisecheck.layers.group.monitor.blocks import BlockMonitor, End
from promisecheck.layers.group.monitor.state import Wait
from promisecheck.layers.sync import blame, rules, traits
from promisecheck.layers.sync import events as e
from promisecheck.layers.sync.monitor.queues import Queue
from promisecheck.layers.sync.monitor.slots import Condition, Slots
from promisecheck.layers.sync.steps import Primitive
from promisecheck.model.observation import Course
from promisecheck.model.program import Name
from promisecheck.model.rule import Judgement, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Trace

AT_PRIMITIVE = frozenset({"wait", "hold", "await_notice", "put", "get"})


class SyncMonitor(BlockMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.kinds: dict[Name, Primitive] = {}
        self.slots: Named[Slots] = Named()
        self.conditions: Named[Condition] = Named()
        self.queues: Named[Queue] = Named()
        self.uses: Named[Wait] = Named()
        """Each wait at a primitive, also once it has ended."""
        self.has_cleared = False

    def judge(self, trace: Trace) -> Judgement:
        """What goes wrong away from any primitive ends the trace, and is for the group layer."""
        judgement = super().judge(trace)
        violations = list(filter(None, map(self._own, judgement.violations)))
        exercised = {rule for rule in judgement.exercised if rule.layer == "sync"}
        if self.has_native_cancel and exercised:
            exercised.update(map(blame.AFTER_NATIVE_CANCEL.__getitem__, self.kinds.values()))
        return Judgement(violations, exercised)

    def _own(self, violation: Violation) -> Violation | None:
        rule, observation, primitive = violation.rule, violation.observation, None
        if isinstance(observation, Course):
            first = observation.subjects[0]
            uses = [self.uses[name] for name in observation.subjects if name in self.uses]
            if not uses or (first in self.frames and first not in self.uses):
                return None
            primitive = next(filter(None, (self.kinds.get(use.began.on) for use in uses)), None)
        if self.has_native_cancel:
            rule = blame.AFTER_NATIVE_CANCEL[primitive]
        elif rule.layer != "sync":
            rule = blame.at_primitive(rule, self.has_cleared)
        return replace(violation, rule=rule)

    def on_made(self, event: e.Made) -> None:
        name, kind, capacity = event.name, event.kind, event.capacity
        self.kinds[name] = kind
        if kind == "queue":
            is_unbounded = not capacity and traits.ZERO_CAPACITY.of(self.scope) == "unbounded"
            self.queues[name] = Queue(inf if is_unbounded else capacity, self.exercised)
        elif kind == "condition":
            condition = Condition(kind, capacity or inf, self.exercised)
            condition.allows_spares = traits.SPARE_WAKE_UPS.of(self.scope) != "none"
            self.slots[name] = self.conditions[name] = condition
        else:
            self.slots[name] = Slots(kind, capacity, self.exercised)

    def on_began(self, event: of_tasks.Began) -> None:
        super().on_began(event)
        if event.kind in AT_PRIMITIVE:
            wait = self.uses[event.name] = self.waits[event.name]
            if event.kind == "hold":
                self.slots[event.on].ask(event.name)
            elif event.kind == "await_notice":
                self.conditions[event.on].begin_wait(wait)
            elif event.kind != "wait":
                self.queues[event.on].begin(wait)

    def on_held(self, event: e.Held) -> None:
        self.forget(wait := self.waits.pop(event.name))
        self.slots[wait.began.on].take(wait.task.name, event.name)
        self.enter(wait.began)

    def on_body_ended(self, event: of_tasks.BodyEnded) -> None:
        super().on_body_ended(event)
        if hold := self.uses.get(event.name):
            del self.slots[hold.began.on].holders[hold.task.name]

    def on_notified(self, event: e.Notified) -> None:
        self.conditions[event.name].notify(event.count)

    def on_cleared(self, event: e.Cleared) -> None:
        self.has_cleared |= event.name in self.set_events
        self.set_events.discard(event.name)

    def on_closed(self, event: e.Closed) -> None:
        self.queues[event.name].closed.setdefault(event.end, self.now)

    def end_wait(self, wait: Wait, event: End, outcome: of_tasks.Thrown) -> None:
        kind, on = wait.began.kind, wait.began.on
        refusals = (e.CLOSED, e.WOULD_BLOCK)[: 1 + wait.began.nowait] if on in self.queues else ()
        exception = getattr(event, "exception", "")
        if kind not in AT_PRIMITIVE or kind == "wait" or exception not in ("", *refusals):
            super().end_wait(wait, event, outcome)
        if kind in AT_PRIMITIVE:
            self.exercised.add(
                rules.CANCELS_PASS_THROUGH if outcome.is_cancel else rules.NO_STRAY_ERROR
            )
        if kind == "hold":
            self.slots[on].give_up(event.name)
        elif kind == "await_notice":
            self.conditions[on].end_wait(wait, returns=not exception)
        elif kind in ("put", "get"):
            self.queues[on].end(wait, event)
        elif kind == "wait" and not exception:
            is_clear = on not in self.set_events
            self.exercised.add(rules.CLEAR_SPARES_WOKEN if is_clear else rules.EVENT_WAKES_ALL)

    def check_waiting(self, wait: Wait) -> None:
        """A wait on a condition cannot end, even by a cancel, while another task has the lock."""
        if wait.began.kind != "await_notice" or self.conditions[wait.began.on].is_free:
            super().check_waiting(wait)

    def on_idled(self, event: object) -> None:
        super().on_idled(event)
        for slots in self.slots.values():
            slots.rest()
        for queue in self.queues.values():
            queue.rest()
