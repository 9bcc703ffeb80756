"""A small, correct runtime of tasks and groups, in any dialect. Tests edit it to plant faults.

A task that waits yields a condition, and each turn runs the tasks whose conditions hold.
"""

from contextlib import contextmanager
from types import SimpleNamespace, coroutine

BEHAVIOUR = {}
traits = {}

IS_EDGE = BEHAVIOUR.get("cancellation") == "edge"
CANCEL_WINS = BEHAVIOUR.get("woken_then_cancelled") == "raises"
REFUSES_LATE_SPAWN = BEHAVIOUR.get("late_spawn") == "refused"
DROPS_UNSTARTED = BEHAVIOUR.get("unstarted_task") == "dropped"
LONE_ERROR_IS_BARE = BEHAVIOUR.get("lone_error") == "bare"
CANCELLED_TIMEOUT_RAISES = BEHAVIOUR.get("cancelled_timeout") == "raises"
SHIELD_HOLDS_ALL = BEHAVIOUR.get("shield_holds") == "all"

_loop = SimpleNamespace()


class Cancelled(BaseException):
    def __init__(self, scopes):
        self.scopes = scopes
        """Those that it stands for, innermost first."""


class Scope:
    def __init__(self, is_shield=False, comes_once=IS_EDGE):
        self.is_shield, self.comes_once = is_shield, comes_once
        self.is_cancelled = self.is_owed = self.has_absorbed = False

    def __enter__(self):
        self.task = current_task()
        self.task.scopes.append(self)
        return self

    def __exit__(self, kind, error, traceback):
        self.task.scopes.remove(self)
        self.has_absorbed = isinstance(error, Cancelled) and error.scopes[-1:] == [self]
        return self.has_absorbed

    def cancel(self):
        if not self.is_cancelled:
            self.is_cancelled = self.is_owed = True


class Task:
    def __init__(self, function, inherited=(), on_end=lambda task: None):
        self.native, self.own = Scope(comes_once=True), Scope()
        self.scopes = [*inherited, self.native, self.own]
        self.is_done, self.error, self.on_end = False, None, on_end
        self.body, self.is_ready = self.run(function), lambda: True
        _loop.tasks.append(self)

    async def run(self, function):
        try:
            if DROPS_UNSTARTED:
                raise_if_cancelled()
            await function()
        except BaseException as error:
            self.error = error
        self.is_done = True
        _loop.tasks.remove(self)
        self.on_end(self)

    def owed(self):
        """The scopes whose cancels it is now to raise, innermost first."""
        if SHIELD_HOLDS_ALL and any(scope.is_shield for scope in self.scopes):
            return []
        found = []
        for scope in reversed(self.scopes):
            if scope.is_shield:
                break
            if scope.is_owed:
                found.append(scope)
        return found


class Group:
    async def __aenter__(self):
        self.children, self.errors, self.is_open = [], [], True
        self.scope = Scope().__enter__()
        self.inherited = [scope for scope in self.scope.task.scopes if not scope.comes_once]
        return self

    async def __aexit__(self, kind, error, traceback):
        self.scope.__exit__(kind, error, traceback)
        self.note(error)
        carried = error.scopes if isinstance(error, Cancelled) else []
        if error is not None:
            self.cancel()
        try:
            await self.join()
        except Cancelled as interruption:
            carried += interruption.scopes
            self.cancel()
            with shield():
                await self.join()
        self.is_open = False
        owed_outside = [scope for scope in reversed(current_task().scopes) if scope in carried]
        if self.errors:
            for scope in owed_outside:
                scope.is_owed = True
            is_bare = LONE_ERROR_IS_BARE and len(self.errors) == 1
            raise self.errors[0] if is_bare else BaseExceptionGroup("failed", self.errors)
        if owed_outside:
            raise Cancelled(owed_outside)
        return self.scope.has_absorbed

    async def join(self):
        while self.children:
            await wait_until(lambda: not self.children, cancel_wins=True)

    def spawn(self, function):
        if not self.is_open or (REFUSES_LATE_SPAWN and self.scope.is_cancelled):
            raise RuntimeError("the group takes no more tasks")
        child = Task(function, self.inherited, self.on_child_end)
        self.children.append(child)
        if IS_EDGE and self.scope.is_cancelled:
            cancel_task(child)
        return child

    def on_child_end(self, child):
        self.children.remove(child)
        self.note(child.error)

    def note(self, error):
        if error is not None and not isinstance(error, Cancelled):
            self.errors.append(error)
            self.cancel()

    def cancel(self):
        if IS_EDGE and not self.scope.is_cancelled:
            for child in self.children:
                cancel_task(child)
        self.scope.cancel()


class Event:
    is_set = False

    def set(self):
        self.is_set = True

    async def wait(self):
        await wait_until(lambda: self.is_set)


@coroutine
def suspend(is_ready):
    yield is_ready


def raise_if_cancelled():
    if scopes := current_task().owed():
        for scope in scopes:
            scope.is_owed = not scope.comes_once
        raise Cancelled(scopes)


async def wait_until(is_due, cancel_wins=CANCEL_WINS):
    task = current_task()
    await suspend(lambda: is_due() or task.owed())
    if cancel_wins or not is_due():
        raise_if_cancelled()


async def checkpoint():
    await wait_until(lambda: True, cancel_wins=True)


async def sleep(seconds):
    rung = Event()
    _loop.timers.append((now() + seconds, rung.set))
    await rung.wait()


@contextmanager
def timeout(seconds):
    expired = Event()

    def expire():
        if not scope.is_cancelled:
            expired.set()
        scope.cancel()

    with Scope() as scope:
        _loop.timers.append((now() + seconds, expire))
        yield scope
    if scope.has_absorbed and (expired.is_set or CANCELLED_TIMEOUT_RAISES):
        raise TimeoutError


def shield():
    return Scope(is_shield=True)


async def shield_call(function):
    work = Task(function)
    await wait_until(lambda: work.is_done)
    if isinstance(work.error, Cancelled):
        raise Cancelled([current_task().native])
    if work.error is not None:
        raise work.error


def cancel_task(task):
    task.own.is_owed = True


def cancel_natively(task):
    task.native.is_owed = True


def current_task():
    return _loop.current


def now():
    return _loop.time


async def until_idle():
    idle = _loop.idle = Event()
    await idle.wait()


def run_main(main):
    vars(_loop).update(tasks=[], timers=[], time=0, idle=None)
    first = Task(main)
    while not first.is_done:
        if not _run_turn():
            _rest()
    if first.error is not None:
        raise first.error


def _run_turn():
    due = [action for time, action in _loop.timers if time <= now()]
    _loop.timers = [(time, action) for time, action in _loop.timers if time > now()]
    for action in due:
        action()
    ready = [task for task in _loop.tasks if task.is_ready()]
    for _loop.current in ready:
        try:
            _loop.current.is_ready = _loop.current.body.send(None)
        except StopIteration:
            continue
    return bool(ready)


def _rest():
    if _loop.idle:
        _loop.idle.set()
        _loop.idle = None
    else:
        _loop.time = min(time for time, _ in _loop.timers)


cancelled_error, timeout_error = Cancelled, TimeoutError
start_task, new_event, cancel_scope, cancel_timeout = Task, Event, Scope, Scope.cancel
task_group, start_child, cancel_group = Group, Group.spawn, Group.cancel
