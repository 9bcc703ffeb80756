"""Judges traces of the limit layer.

A target may take any time to notice that a task has ended, and to start the next. So what it does
is checked when it happens, and what it owes only when it is idle.
"""

from promisecheck.layers.limit import events as e
from promisecheck.layers.limit import results, rules
from promisecheck.layers.limit.state import Call, Slots, TaskState
from promisecheck.layers.limit.steps import How, Kind
from promisecheck.layers.monitor import Monitor, fault
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import HandledLate, Idled, Threw, Uncaught, Unhandled

FEW = 20
"""A flood of more tasks than this is a matter of size."""
SPARING_THE_SLOTS = (rules.STARTS_IN_ORDER, rules.PASSES_OUTCOME, rules.RESULTS_IN_INPUT_ORDER)
"""Once one of these is known to be broken, we go on past it, as every count still holds."""


class LimitMonitor(Monitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.unstarted = scope.traits.get("unstarted")
        self.siblings = scope.traits.get("siblings")
        self.strict_order = scope.traits.get("start_order", "submission") == "submission"
        self.bare = scope.traits.get("gather_results") == "bare"
        self.slots: dict[Name, Slots] = {}
        self.floods: dict[Name, Slots] = {}
        self.calls: dict[Name, Call] = {}
        self.tasks: dict[Name, TaskState] = {}
        self.turn = 0
        self.idled_at: int | None = None
        self.unhandled: list[Value] = []
        self.any_failed = self.any_waited = self.any_cancelled = self.any_spoilt = False

    # What the program does

    def on_opened(self, event: e.Opened) -> None:
        self.slots[event.limiter] = Slots("limiter", event.n)

    def on_submitted(self, event: e.Submitted) -> None:
        self._call(event.call, self.slots[event.limiter], (event.task,))

    def on_batched(self, event: e.Batched) -> None:
        self.slots[event.call] = self._new_slots(event.kind, event.n)
        self._call(event.call, self.slots[event.call], event.tasks)

    def on_flooded(self, event: e.Flooded) -> None:
        slots = self.floods[event.flood] = self._new_slots(event.kind, event.n)
        slots.many = event.size > FEW and not slots.by_default
        self.any_waited = True

    def on_ended(self, event: e.Ended) -> None:
        task = self.tasks[event.task]
        if event.how != "ok":
            task.call.failures.append(task)
        self._end(task, event.how, event.value)

    def on_cancelled(self, event: e.Cancelled) -> None:
        call = self.calls[event.call]
        self.any_cancelled = call.cancelled = call.slots.cancelled = True
        self._excuse_waiting_tasks(call)

    def _new_slots(self, kind: Kind, n: int | None) -> Slots:
        return Slots(kind, n or float(self.scope.traits["default_limit"]), by_default=n is None)

    def _call(self, name: Name, slots: Slots, tasks: tuple[Name, ...]) -> None:
        call = self.calls[name] = Call(name, slots, self.turn, unended=len(tasks))
        call.tasks = [TaskState(task, call) for task in tasks]
        self.tasks.update(zip(tasks, call.tasks, strict=True))
        slots.waiting += call.tasks
        slots.open_calls.append(call)
        self.any_waited |= slots.running + len(slots.waiting) > slots.n

    def _end(self, task: TaskState, how: How, value: Value) -> None:
        call, slots = task.call, task.call.slots
        if task.how is None:
            call.unended -= 1
            slots.running -= 1
            slots.freed_in = self.turn
        task.how, task.value = how, value
        if how == "ok":
            return
        self.any_failed = slots.failed = True
        slots.threw |= how == "throw"
        if how == "cancel":
            self.any_cancelled = slots.cancelled = True
            call.lost_a_task |= task in call.failures
        if slots.kind == "parallel" and call.failed_in is None:
            call.failed_in = self.turn
            if self.unstarted == "dropped" and slots.waiting:
                self.exercised.add(rules.UNSTARTED_AS_DECLARED)
            if self.unstarted != "started":
                self._excuse_waiting_tasks(call)
        if how == "cancel" and slots.kind == "parallel":
            self._excuse_waiting_tasks(call)

    def _excuse_waiting_tasks(self, call: Call) -> None:
        """They may still start, but are no longer owed a slot."""
        call.slots.waiting = [task for task in call.slots.waiting if task.call is not call]

    # What the target does

    def on_started(self, event: e.Started) -> None:
        task = self.tasks[event.task]
        call, slots = task.call, task.call.slots
        if task.started:
            self._spoil(slots, rules.STARTS_ONCE, f"{task.name} starts once", "it started again")
            return
        task.started = True
        if task in slots.waiting:
            self._check_order(task, slots)
            slots.waiting.remove(task)
        slots.running += 1
        if slots.running > slots.n:
            self._exceeded(slots, slots.running)
        elif self.unstarted == "dropped" and call.failed_in not in (None, self.turn):
            observed = f"{task.name} started"
            self._spoil(slots, rules.UNSTARTED_AS_DECLARED, "no more tasks start", observed)

    def _check_order(self, task: TaskState, slots: Slots) -> None:
        first, made_in = slots.waiting[0], task.call.made_in
        if first is task:
            if self.strict_order and len(slots.waiting) > 1:
                self.exercised.add(rules.STARTS_IN_ORDER)
            return
        # A freed slot may be on its way to a waiting task when a newcomer finds another one free.
        has_room = slots.running + slots.waiting.index(task) < slots.n
        newcomer = slots.kind == "limiter" and made_in == slots.freed_in == self.turn
        if self.strict_order and not (newcomer and has_room) and not slots.spoilt:
            self.flag(rules.STARTS_IN_ORDER, f"{first.name} starts next", f"{task.name} started")

    def on_interrupted(self, event: e.Interrupted) -> None:
        task = self.tasks[event.task]
        call, slots = task.call, task.call.slots
        expected, observed = f"{task.name} goes on", "it was cancelled"
        if call.cancelled:
            pass
        elif call.failed_in is None:
            collects = slots.kind == "gather" and call.lost_a_task
            rule = rules.GATHER_SURVIVES_CANCEL if collects else rules.CANCEL_SPARES_OTHERS
            self._spoil(slots, rule, expected, observed)
        elif self.siblings == "continue" and not call.lost_a_task:
            self._spoil(slots, rules.SIBLINGS_AS_DECLARED, expected, observed)
        elif self.siblings == "cancelled":
            self.exercised.add(rules.SIBLINGS_AS_DECLARED)
        self._end(task, "cancel", "")

    def on_settled(self, event: e.Settled) -> None:
        call = self.calls[event.call]
        call.settled = event
        rule = results.rule_for(call)
        if not results.allows(call, event, self.bare):
            expected = results.expected(call, self.bare)
            self._spoil(call.slots, rule, expected, results.describe(event))
        elif not call.slots.spoilt:
            self.exercised.add(rule)
            if call.cancelled or call.lost_a_task:
                self.exercised.add(rules.CANCEL_NEVER_HANGS)

    def on_unhandled(self, event: Unhandled) -> None:
        self.unhandled.append(event.reason)

    def on_handled_late(self, event: HandledLate) -> None:
        # A library that schedules by timer needs a turn to adopt a rejected promise.
        del self.unhandled[:1]

    def on_threw(self, event: Threw | Uncaught) -> None:
        if any(slots.many for slots in self.floods.values()):
            raise fault(rules.MANY_TASKS, event)
        thrown = any(t.how == "throw" and t.value == event.error for t in self.tasks.values())
        thrown |= any(slots.threw for slots in self.floods.values())
        last = next(reversed(self.calls.values()), None)
        empty = last is not None and not last.tasks and not last.settled
        plain_rule = rules.EMPTY_INPUT if empty else rules.NEVER_THROWS
        raise fault(rules.THROW_IS_FAILURE if thrown else plain_rule, event)

    on_uncaught = on_threw

    # What the target owes

    def on_idled(self, event: Idled) -> None:
        for slots in self.slots.values():
            if slots.open_calls and not slots.spoilt:
                for call in slots.open_calls:
                    self._check_call(call)
                slots.open_calls = [c for c in slots.open_calls if c.unended or not c.settled]
                self._check_slots(slots, len(slots.waiting))
                self._check_order_by_turn(slots)
        self._check_reports()
        self.turn += 1
        self.idled_at = self.now
        if self.calls or self.floods:
            self.exercised.add(rules.NEVER_THROWS)

    def _check_call(self, call: Call) -> None:
        slots = call.slots
        if call.failed_in is not None and self.siblings:
            self._check_siblings(call)
        if call.unended > slots.n and (call.cancelled or call.failed_in is not None):
            self.exercised.add(slots.exceeded_rule())  # Though no task is owed a slot.
        if call.settled:
            if any(task.started for task in call.tasks):
                self.exercised.add(rules.STARTS_ONCE)
        elif call.cancelled or (call.lost_a_task and slots.kind != "gather"):
            # It may be waiting for its tasks to end, or for the slot in which to give up.
            if not slots.running:
                self._spoil(slots, rules.CANCEL_NEVER_HANGS, f"{call.name} settles", "it did not")
        elif call.decided:
            expected = results.expected(call, self.bare)
            self._spoil(slots, results.rule_for(call), expected, f"{call.name} pending")
        else:
            self.exercised.add(rules.WAITS_FOR_TASKS)
            if slots.running and self.any_cancelled:
                self.exercised.add(rules.CANCEL_SPARES_OTHERS)

    def _check_siblings(self, call: Call) -> None:
        sibling = next((task for task in call.tasks if task.running), None)
        if sibling and self.siblings == "continue":
            self.exercised.add(rules.SIBLINGS_AS_DECLARED)
        elif sibling and not call.lost_a_task and not call.cancelled:
            expected = f"{sibling.name} is cancelled"
            self._spoil(call.slots, rules.SIBLINGS_AS_DECLARED, expected, "it went on")

    def _check_slots(self, slots: Slots, waiting: int) -> None:
        if waiting and slots.running < slots.n:
            observed = f"{slots.running} running, and {waiting} waiting"
            expected = f"{min(slots.n, slots.running + waiting):.0f} running"
            self._spoil(slots, slots.idle_rule(), expected, observed)
        elif waiting and not slots.spoilt:
            self.exercised.add(slots.exceeded_rule())
            if slots.freed_in is not None:
                self.exercised.add(slots.idle_rule())

    def _check_order_by_turn(self, slots: Slots) -> None:
        """Where tasks of one turn have no order, those of earlier turns still come first."""
        if self.strict_order or slots.kind != "limiter" or not slots.waiting or slots.spoilt:
            return
        first = slots.waiting[0]
        for task in self.tasks.values():
            if task.call.slots is slots and task.call.made_in > first.call.made_in:
                if task.started:
                    expected = f"{first.name} starts before {task.name}"
                    self._spoil(slots, rules.STARTS_IN_ORDER, expected, "it is still waiting")
                elif slots.freed_in == self.turn:
                    self.exercised.add(rules.STARTS_IN_ORDER)

    def _check_reports(self) -> None:
        if "reports" in self.scope.features and not self.any_spoilt:
            rule = rules.NO_STRAY_WHEN_FULL if self.any_waited else rules.NO_STRAY_REJECTION
            if self.unhandled:
                self.flag(rule, "no report", f"unhandled {self.unhandled[0]}")
            elif self.any_failed:
                self.exercised.add(rule)
        self.unhandled.clear()

    def on_tallied(self, tally: e.Tallied) -> None:
        if self.idled_at != self.now - 1:
            return
        slots = self.floods[tally.flood]
        slots.running, slots.failed, slots.threw = tally.running, tally.failed, tally.threw
        unended = tally.waiting + tally.running
        given_up = slots.kind == "parallel" and slots.failed
        pending = unended if slots.kind == "limiter" else int(unended > 0 and not given_up)
        if tally.repeated is not None:
            expected = f"task {tally.repeated} starts once"
            self._spoil(slots, rules.STARTS_ONCE, expected, "it started again")
        if tally.peak > slots.n:
            self._exceeded(slots, tally.peak)
        if tally.overtaken is not None and self.strict_order:
            expected = f"task {tally.overtaken} starts next"
            self._spoil(slots, rules.STARTS_IN_ORDER, expected, "a later one started")
        if tally.pending < pending and not slots.failed:
            self._spoil(slots, rules.WAITS_FOR_TASKS, *_pending(pending, tally.pending))
        if tally.wrong is not None:
            self._spoil(slots, slots.result_rule(), "each task's own number", tally.wrong)
        self._check_slots(slots, 0 if given_up else tally.waiting)
        if tally.pending != pending:
            self._spoil(slots, slots.result_rule(), *_pending(pending, tally.pending))
        if slots.many and not unended:
            self.exercised.add(rules.MANY_TASKS)

    def _exceeded(self, slots: Slots, running: int) -> None:
        expected = f"at most {slots.n:.0f} running"
        self._spoil(slots, slots.exceeded_rule(), expected, f"{running} running")

    def _spoil(self, slots: Slots, rule: Rule, expected: str, observed: str) -> None:
        if rule in SPARING_THE_SLOTS and rule in self.scope.broken:
            self.flag(rule, expected, observed)
            return
        if not slots.spoilt:
            self.flag(rules.MANY_TASKS if slots.many else rule, expected, observed)
        self.any_spoilt = slots.spoilt = True


def _pending(expected: int, observed: int) -> tuple[str, str]:
    return f"calls pending: {expected}", f"calls pending: {observed}"
