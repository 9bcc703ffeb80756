"""Judges tasks and their waits: that each starts and ends when it should."""

from promisecheck.layers.core.monitor import Broken, Named
from promisecheck.layers.group import events as e
from promisecheck.layers.group import rules, traits
from promisecheck.layers.group.monitor.causes import CauseMonitor, broken
from promisecheck.layers.group.monitor.state import Stage, Task, Wait
from promisecheck.model.observation import Error
from promisecheck.model.program import Name
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Threw, Uncaught
from promisecheck.model.values import EXCEPTION_KINDS, kind

KNOWN_ERRORS = frozenset({*EXCEPTION_KINDS, "baseerror", e.TIMED_OUT})
MAIN = "main"


class TaskMonitor(CauseMonitor):
    """It asks nothing of the order in which tasks run."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.drops_tasks = traits.UNSTARTED_TASK.of(scope) == "dropped"
        self.time = 0
        self.tasks: Named[Task] = Named({MAIN: Task(MAIN, "task", 0, None)})
        self.waits: Named[Wait] = Named()
        self.live: dict[Name, Task] = {}
        self.set_events: set[Name] = set()

    def on_began(self, event: e.Began) -> None:
        if event.kind == "task":
            self.start(self.tasks[event.task])
        else:
            self._begin_wait(event)

    def on_returned(self, event: e.Returned) -> None:
        self.end(event, e.NOTHING)

    def on_raised(self, event: e.Raised) -> None:
        self.end(event, e.thrown(event.exception))

    def end(self, event: e.End, outcome: e.Thrown) -> None:
        if wait := self.waits.pop(event.name, None):
            self.end_wait(wait, event, outcome)
            self.forget(wait)
        else:
            self.check_errors(event, outcome)
            self.end_task(self.tasks[event.name], outcome)

    def on_idled(self, event: object) -> None:
        self.settle()
        for task in list(self.live.values()):
            if not task.has_started:
                self.drop(task)
            elif task.wait:
                self.check_waiting(task.wait)

    # Tasks

    def on_spawned(self, event: e.Spawned) -> None:
        group = self.frames[event.group] if event.group else None
        task = Task(event.name, "task", self.now, group)
        self.frames[task.name] = self.tasks[task.name] = self.live[task.name] = task
        if group:
            group.children.append(task)

    def start(self, task: Task) -> None:
        if task.has_started:
            raise broken(rules.TASK_STARTS, "begins once", "begins again", task.name)
        if task.causes and self.drops_tasks:
            raise broken(rules.CANCELLED_TASK_IS_DROPPED, "never begins", "begins", task.name)
        task.has_started = True
        self.live[task.name] = task
        is_cancelled = self.possible_at(task)
        self.exercised.add(rules.CANCELLED_TASK_STARTS if is_cancelled else rules.TASK_STARTS)

    def drop(self, task: Task) -> None:
        """It is too late for a task to start."""
        possible = self.possible_at(task)
        if not possible:
            raise broken(rules.TASK_STARTS, "begins", "never begins", task.name)
        if not (self.drops_tasks or any(cause.is_native for cause in possible)):
            raise broken(rules.CANCELLED_TASK_STARTS, "begins", "never begins", task.name)
        if task.causes:
            self.exercised.add(rules.CANCELLED_TASK_IS_DROPPED)
        del self.live[task.name]

    def end_task(self, task: Task, outcome: e.Thrown) -> None:
        task.outcome = outcome
        self.live.pop(task.name, None)
        # A cancel of its task ends a shielded call, even one that came too late to be raised.
        if task.caller and task.caller.task.wait is task.caller and task.causes:
            self.add_direct_cause(task.caller.task, rules.SHIELDED_CALL_GOES_ON, Stage.POSSIBLE)

    # Waits

    def _begin_wait(self, event: e.Began) -> None:
        task = self.tasks[event.task]
        wait = task.wait = self.waits[event.name] = Wait(event, task, self.now, self.time)
        if event.kind == "checkpoint":
            wait.is_due, wait.doomed_by = True, self.owed_at(task.top)
        elif event.kind == "wait":
            wait.is_due = event.on in self.set_events
        elif event.kind == "shield_call":
            self.tasks[event.on].caller = wait

    def on_was_set(self, event: e.WasSet) -> None:
        self.set_events.add(event.name)
        for task in self.live.values():
            if task.wait and task.wait.began.on == event.name:
                task.wait.is_due = True

    def on_clocked(self, event: e.Clocked) -> None:
        self.time = event.ms

    def is_due(self, wait: Wait) -> bool:
        match wait.began.kind:
            case "sleep":
                return self.time >= wait.time + wait.began.ms
            case "shield_call":
                return self.tasks[wait.began.on].outcome is not None
        return wait.is_due

    def check_waiting(self, wait: Wait) -> None:
        if cause := self.owed_at(wait.task.top):
            raise self.lost(cause, wait, "still waits")
        if not self.is_due(wait):
            return
        name = wait.began.name
        if wait.began.kind == "shield_call":
            raise broken(rules.SHIELDED_CALL_GOES_ON, "ends", "still waits", name, wait.began.on)
        raise broken(rules.WAITS_END_WHEN_DUE, "ends", "still waits", name)

    def end_wait(self, wait: Wait, event: e.End, outcome: e.Thrown) -> None:
        if isinstance(event, e.Raised) and event.exception == e.CANCELLED:
            self.deliver(wait.task.top, event, bool(wait.doomed_by) or not self.is_due(wait))
        elif wait.began.kind == "shield_call":
            self._end_shield_call(self.tasks[wait.began.on], event, outcome)
        elif outcome != e.NOTHING:
            raise _stray("raises no error", event)
        elif wait.doomed_by:
            raise self.lost(wait.doomed_by, wait, event)
        elif not self.is_due(wait):
            raise broken(rules.WAITS_END_WHEN_DUE, "still waits", event, event.name)
        else:
            self.go_on(wait.task.top)
            if wait.began.kind != "checkpoint":
                self.exercised.add(rules.WAITS_END_WHEN_DUE)

    def _end_shield_call(self, work: Task, event: e.End, outcome: e.Thrown) -> None:
        if outcome != work.outcome:
            expected = f"ends as {work.name} does"
            raise broken(rules.SHIELDED_CALL_GOES_ON, expected, event, event.name, work.name)
        self.exercised.add(rules.SHIELDED_CALL_GOES_ON)

    def forget(self, wait: Wait) -> None:
        wait.task.wait, wait.until = None, self.now
        wait.task.waits.append(wait)

    # Errors that are not the program's

    def check_errors(self, event: e.End, outcome: e.Thrown) -> None:
        if not KNOWN_ERRORS.issuperset(map(kind, outcome.errors)):
            raise _stray("raises no error of the library's", event)

    def on_threw(self, event: Threw | Uncaught) -> None:
        raise Broken(rules.NO_STRAY_ERROR, Error(event))

    on_uncaught = on_threw


def _stray(expected: str, event: e.End) -> Broken:
    message = event.message if isinstance(event, e.Raised) else ""
    observed = f"raises {message}" if message else event
    return broken(rules.NO_STRAY_ERROR, expected, observed, event.name)
