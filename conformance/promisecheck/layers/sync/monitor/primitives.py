"""Follows tasks as the group layer does, and tells each primitive what they do with it."""

from math import inf

from promisecheck.layers.core.monitor import Named
from promisecheck.layers.group import events as of_tasks
from promisecheck.layers.group.monitor.blocks import BlockMonitor
from promisecheck.layers.group.monitor.causes import broken
from promisecheck.layers.group.monitor.state import Wait
from promisecheck.layers.sync import events as e
from promisecheck.layers.sync import rules, traits
from promisecheck.layers.sync.monitor.conditions import ITS_LOCK, Condition
from promisecheck.layers.sync.monitor.queues import Queue
from promisecheck.layers.sync.monitor.slots import LOCK, SEMAPHORE, Slots
from promisecheck.layers.sync.steps import Primitive
from promisecheck.model.program import Name
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Threw, Uncaught

AT_PRIMITIVE = frozenset({"hold", "await_notice", "put", "get"})
"""The kinds of wait that the monitor of tasks cannot judge alone."""


class PrimitiveMonitor(BlockMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.kinds: dict[Name, Primitive] = {}
        self.slots: Named[Slots] = Named()
        self.conditions: Named[Condition] = Named()
        self.queues: Named[Queue] = Named()
        self.holds: dict[Name, Wait] = {}
        """Those that have got their slot."""
        self.to_refuse: Name | None = None
        """A queue that should not have been made."""
        self.has_cleared = False
        self.idle_since = 0
        """The index of the last idle point."""

    # Making

    def on_made(self, event: e.Made) -> None:
        name = event.name
        self.kinds[name] = event.kind
        match event.kind:
            case "lock":
                self.slots[name] = Slots(LOCK, 1, self.exercised)
            case "semaphore":
                self.slots[name] = Slots(SEMAPHORE, event.capacity, self.exercised)
            case "condition":
                self._make_condition(name)
            case "queue":
                self._make_queue(name, event.capacity)

    def _make_condition(self, name: Name) -> None:
        has_lock = "async new_condition" in self.scope.features
        # Holds with no wait in them do not exercise the rule on its lock.
        lock = self.slots[name] = Slots(ITS_LOCK, 1 if has_lock else inf, exercised=set())
        allows_spares = traits.SPARE_WAKE_UPS.of(self.scope) != "none"
        self.conditions[name] = Condition(lock, allows_spares, self.exercised)

    def _make_queue(self, name: Name, capacity: float) -> None:
        zero_means = traits.ZERO_CAPACITY.of(self.scope)
        if capacity == 0 and zero_means == "unbounded":
            capacity = inf
        elif capacity == 0 and zero_means is None:
            self.to_refuse = name
        self.queues[name] = Queue(capacity, self.exercised)

    def on_threw(self, event: Threw | Uncaught) -> None:
        if self.to_refuse and isinstance(event, Threw) and event.step == "make":
            self.to_refuse = None
            self.exercised.add(rules.ZERO_IS_REFUSED)
        else:
            super().on_threw(event)

    # Steps that do not wait

    def on_notified(self, event: e.Notified) -> None:
        self.conditions[event.name].notify(event.count)

    def on_cleared(self, event: e.Cleared) -> None:
        self.has_cleared |= event.name in self.set_events
        self.set_events.discard(event.name)

    def on_closed(self, event: e.Closed) -> None:
        self.queues[event.name].closed.setdefault(event.end, self.now)

    # Waits

    def on_began(self, event: of_tasks.Began) -> None:
        super().on_began(event)
        match event.kind:
            case "hold":
                self.slots[event.on].ask(event.name)
            case "await_notice":
                self.conditions[event.on].begin_wait(event.name, self._hold_around(event))
            case "put":
                self.queues[event.on].begin_put(self.waits[event.name])
            case "get":
                self.queues[event.on].begin_get(self.waits[event.name])

    def _hold_around(self, wait: of_tasks.Began) -> Name:
        blocks = self.tasks[wait.task].top.outwards()
        holds = (block.name for block in blocks if block.name in self.holds)
        return next(hold for hold in holds if self.holds[hold].began.on == wait.on)

    def on_held(self, event: e.Held) -> None:
        """A hold is a wait until it has its slot, and a block from then on."""
        wait = self.holds[event.name] = self.waits.pop(event.name)
        self.forget(wait)
        self.slots[wait.began.on].take(event.name)
        self.enter(wait.began)

    def on_body_ended(self, event: of_tasks.BodyEnded) -> None:
        super().on_body_ended(event)
        if hold := self.holds.get(event.name):
            self.slots[hold.began.on].release(event.name)

    def end_wait(self, wait: Wait, event: of_tasks.End, outcome: of_tasks.Thrown) -> None:
        if not _is_primitives_answer(wait, event):
            super().end_wait(wait, event, outcome)
        on = wait.began.on
        match wait.began.kind:
            case "hold":
                self.slots[on].give_up(event.name)
            case "await_notice":
                self.conditions[on].end_wait(event.name, returns=not outcome.is_cancel)
            case "put":
                self.queues[on].end_put(wait, event)
            case "get":
                self.queues[on].end_get(wait, event)

    # Idle points

    def check_waiting(self, wait: Wait) -> None:
        kind, on = wait.began.kind, wait.began.on
        if kind == "await_notice" and not self.conditions[on].lock.is_free:
            return  # Not even a cancel can end it, while another task has the lock.
        if kind == "wait" and wait.since > self.idle_since and on not in self.set_events:
            wait.is_due = False  # It may have come to look at the event only once that was clear.
        super().check_waiting(wait)

    def on_idled(self, event: object) -> None:
        if self.to_refuse:
            raise broken(rules.ZERO_IS_REFUSED, "is refused", "is made", self.to_refuse)
        super().on_idled(event)
        for primitives in (self.slots, self.conditions, self.queues):
            for primitive in primitives.values():
                primitive.check_idle()
        self.idle_since = self.now


def _is_primitives_answer(wait: Wait, event: of_tasks.End) -> bool:
    """Whether a wait has ended in a way that only the state of its primitive can justify."""
    if isinstance(event, of_tasks.Returned):
        return wait.began.kind in AT_PRIMITIVE
    if event.exception == e.WOULD_BLOCK:
        return wait.began.nowait
    return event.exception == e.CLOSED and wait.began.kind in ("put", "get")
