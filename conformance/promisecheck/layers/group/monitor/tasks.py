"""Judges tasks and their waits: that each starts and ends, and no cancel is lost or invented."""

from itertools import chain

from promisecheck.layers.core.monitor import Broken, Monitor, Named
from promisecheck.layers.group import blame, rules, traits
from promisecheck.layers.group import events as e
from promisecheck.layers.group.monitor.state import Cause, Frame, Reach, Stage, Task, Wait, reach
from promisecheck.model.observation import Course, Error
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Threw, Uncaught
from promisecheck.model.values import EXCEPTION_KINDS, kind

NOTHING = e.Thrown()
NOT_CANCELLED = Reach([], [], [])
KNOWN_ERRORS = frozenset({*EXCEPTION_KINDS, "baseerror", e.TIMED_OUT})
MOST_SUBJECTS = 6
MAIN = "main"


def broken(rule: Rule, expected: str, observed: object, *subjects: Name) -> Broken:
    """`expected` follows the first subject. The others are what a script needs to show as well."""
    names = tuple(dict.fromkeys(subjects))[:MOST_SUBJECTS]
    words = f"{names[0]} {observed}" if isinstance(observed, str) else str(observed)
    return Broken(rule, Course(names, f"{names[0]} {expected}", words))


class TaskMonitor(Monitor):
    """It asks nothing of the order in which tasks run."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.is_level = traits.CANCELLATION.of(scope) == "level"
        self.holds_all = traits.SHIELD_HOLDS.of(scope) == "all"
        self.drops_tasks = traits.UNSTARTED_TASK.of(scope) == "dropped"
        self.refuses_late = traits.LATE_SPAWN.of(scope) == "refused"
        self.time = 0
        self.tasks: Named[Task] = Named()
        self.frames: Named[Frame] = Named()
        self.waits: Named[Wait] = Named()
        self.live: dict[Name, Task] = {}
        self.tasks[MAIN] = Task(MAIN, "task", 0, None)
        self.causes: list[Cause] = []
        self.set_events: set[Name] = set()
        self.cancelled_early: set[Name] = set()
        """The scopes that were cancelled before they were entered."""
        self.has_native_cancel = False

    # Causes

    def add_cause(self, owner: Frame, rule: Rule, stage: Stage, is_native: bool = False) -> None:
        """A block has one cause at most, as it cancels only once. A task has one a request."""
        if owner.causes and owner is not owner.task:
            if stage > (cause := owner.causes[0]).stage:
                cause.rule, cause.stage = rule, stage
            return
        cause = Cause(rule, owner, self.now, stage, self.is_level and not is_native, is_native)
        owner.causes.append(cause)
        self.causes.append(cause)

    def around(self, place: Frame) -> Reach:
        return reach(place, self.is_level, self.holds_all) if self.causes else NOT_CANCELLED

    def owed_at(self, place: Frame) -> Cause | None:
        seen = self.around(place).seen
        return next((c for c in seen if c.stage is Stage.CERTAIN and place.task.is_owed(c)), None)

    def possible_at(self, place: Frame) -> list[Cause]:
        around = self.around(place)
        return [c for c in chain(around.seen, around.leaking) if c not in place.task.spent]

    def deliver(self, place: Frame, event: e.Raised) -> None:
        """A new cancel is raised here."""
        task = place.task
        if not (possible := self.possible_at(place)):
            rule = blame.for_no_cancel(place, self.around(place))
            raise broken(rule, "is not cancelled", event, event.name, *self.latest_waits(task))
        if not any(cause.repeats for cause in possible):
            task.spent.add(possible[0])
        task.carried = {}
        self.carry(place)
        task.delivered.update(possible)

    def carry(self, place: Frame) -> None:
        """The cancel that passes here stands for all that is owed."""
        task = place.task
        for cause in filter(task.is_owed, self.around(place).seen):
            self.exercised.add(blame.for_delivery(cause, task))
            task.carried[cause] = cause.stage
            task.delivered.add(cause)

    def lost(self, cause: Cause, wait: Wait, observed: object) -> Broken:
        given = self.latest_waits(wait.task)
        rule = blame.for_delivery(cause, wait.task)
        return broken(rule, f"raises {e.CANCELLED}", observed, wait.began.name, *given)

    def latest_waits(self, task: Task) -> list[Name]:
        """Those that have ended since anything was cancelled, which may have taken that cancel."""
        first = self.causes[0].since if self.causes else self.now
        return [wait.began.name for wait in reversed(task.waits) if wait.until > first]

    def on_cancelled(self, event: e.Cancelled) -> None:
        self.has_native_cancel |= event.native
        if not (frame := self.frames.get(event.name)):
            self.cancelled_early.add(event.name)
        elif frame is frame.task:
            self.add_cause(frame, rules.CANCEL_IS_DELIVERED, Stage.CERTAIN, event.native)
        else:
            frame.by_hand = True
            if not frame.outcome:
                self.add_cause(frame, rules.SCOPE_CANCELS_BLOCK, Stage.CERTAIN)
        self.spread()

    def spread(self) -> None:
        """Pass the causes that there are now on to the groups that may act on them."""

    # Tasks

    def on_spawned(self, event: e.Spawned) -> None:
        group = self.frames[event.group] if event.group else None
        task = Task(event.name, "task", self.now, group)
        self.frames[task.name] = self.tasks[task.name] = self.live[task.name] = task
        if group:
            group.children.append(task)
            task.is_late = any(cause.stage is Stage.CERTAIN for cause in group.causes)

    def start(self, task: Task) -> None:
        name, group = task.name, task.parent
        if task.has_started:
            raise broken(rules.TASK_STARTS, "begins once", "begins again", name)
        if group and group.outcome:
            expected, observed = f"ends before {group.name}", f"begins after {group.name} has ended"
            raise broken(rules.WAITS_FOR_CHILDREN, expected, observed, name, group.name)
        if task.is_late and self.refuses_late:
            raise broken(rules.LATE_SPAWN_IS_REFUSED, "is refused", "begins", name)
        if task.causes and self.drops_tasks:
            raise broken(rules.CANCELLED_TASK_IS_DROPPED, "never begins", "begins", name)
        task.has_started, self.live[name] = True, task
        self.exercised.add(rules.CANCELLED_TASK_STARTS if task.causes else rules.TASK_STARTS)

    def drop(self, task: Task) -> None:
        """It is too late for a task to start."""
        possible = self.possible_at(task)
        if not (possible and (self.drops_tasks or any(cause.is_native for cause in possible))):
            rule = rules.CANCELLED_TASK_STARTS if possible else rules.TASK_STARTS
            raise broken(rule, "begins", "never begins", task.name)
        self.exercised.add(rules.CANCELLED_TASK_IS_DROPPED)
        del self.live[task.name]

    def end_task(self, task: Task, outcome: e.Thrown) -> None:
        task.outcome = outcome
        self.live.pop(task.name, None)

    # Waits

    def on_began(self, event: e.Began) -> None:
        task = self.tasks[event.task]
        if event.kind == "task":
            self.start(task)
            return
        wait = task.wait = self.waits[event.name] = Wait(event, task, self.now, self.time)
        if event.kind == "checkpoint":
            wait.is_due, wait.doomed_by = True, self.owed_at(task.top)
        elif event.kind == "wait":
            wait.is_due = event.on in self.set_events
        elif event.kind == "shield_call":
            self.tasks[event.on].is_shielded_call = True

    def on_was_set(self, event: e.WasSet) -> None:
        self.set_events.add(event.name)
        for task in self.live.values():
            if task.wait and task.wait.began.on == event.name:
                task.wait.is_due = True

    def on_clocked(self, event: e.Clocked) -> None:
        self.time = event.ms

    def on_returned(self, event: e.Returned) -> None:
        self.end(event, NOTHING)

    def on_raised(self, event: e.Raised) -> None:
        self.end(event, e.thrown(event.exception))

    def end(self, event: e.Returned | e.Raised, outcome: e.Thrown) -> None:
        if wait := self.waits.pop(event.name, None):
            self.end_wait(wait, event, outcome)
            self.forget(wait)
        else:
            self.check_errors(event, outcome)
            self.end_task(self.tasks[event.name], outcome)

    def forget(self, wait: Wait) -> None:
        wait.task.wait, wait.until = None, self.now
        wait.task.waits.append(wait)

    def end_wait(self, wait: Wait, event: e.Returned | e.Raised, outcome: e.Thrown) -> None:
        task, name = wait.task, event.name
        if isinstance(event, e.Raised) and event.exception == e.CANCELLED:
            self.deliver(task.top, event)
        elif wait.began.kind == "shield_call":
            self._end_shield_call(self.tasks[wait.began.on], event, outcome)
        elif outcome.errors or outcome.is_cancel:
            raise broken(rules.NO_STRAY_ERROR, "raises no error", event, name)
        elif wait.doomed_by:
            raise self.lost(wait.doomed_by, wait, event)
        elif not self.is_due(wait):
            raise broken(rules.WAITS_END_WHEN_DUE, "still waits", event, name)
        else:
            self.exercised.add(blame.for_no_cancel(task.top, self.around(task.top)))
            self.exercised.update([rules.WAITS_END_WHEN_DUE] * (wait.began.kind != "checkpoint"))

    def _end_shield_call(self, work: Task, event: e.Returned | e.Raised, outcome: e.Thrown) -> None:
        if outcome != work.outcome:
            expected = f"ends as {work.name} does"
            raise broken(rules.SHIELDED_CALL_GOES_ON, expected, event, event.name, work.name)

    def is_due(self, wait: Wait) -> bool:
        match wait.began.kind:
            case "sleep":
                return self.time >= wait.time + wait.began.ms
            case "shield_call":
                return self.tasks[wait.began.on].outcome is not None
        return wait.is_due

    def check_errors(self, event: e.Returned | e.Raised, outcome: e.Thrown) -> None:
        if not KNOWN_ERRORS.issuperset(map(kind, outcome.errors)):
            raise broken(
                rules.NO_STRAY_ERROR, "raises no error of the library's", event, event.name
            )

    # Idle points

    def on_idled(self, event: object) -> None:
        for cause in self.causes:
            if cause.stage is Stage.DUE:
                cause.stage = Stage.CERTAIN
        self.settle()
        for task in list(self.live.values()):
            if not task.has_started:
                self.drop(task)
            elif task.wait:
                self.check_waiting(task.wait)

    def settle(self) -> None:
        """All that groups had to do about the causes that there are, they have done."""

    def check_waiting(self, wait: Wait) -> None:
        if cause := self.owed_at(wait.task.top):
            raise self.lost(cause, wait, "still waits")
        if self.is_due(wait):
            is_call = wait.began.kind == "shield_call"
            rule = rules.SHIELDED_CALL_GOES_ON if is_call else rules.WAITS_END_WHEN_DUE
            raise broken(rule, "ends", "still waits", wait.began.name)

    def on_threw(self, event: Threw | Uncaught) -> None:
        raise Broken(rules.NO_STRAY_ERROR, Error(event))

    on_uncaught = on_threw
