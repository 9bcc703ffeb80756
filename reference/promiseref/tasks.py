"""Tasks and cancel scopes: bodies that the executor runs with each wait open to a cancel.

Each task has a tuple of the scopes in force, outermost first. A scope adds itself for its block,
a shield empties the tuple for its block, and a child starts with the tuple of its group.
"""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Generator, Iterator
from contextlib import contextmanager
from typing import Any

from .combinators import Fulfilled, Rejected
from .errors import Cancelled, as_exception, as_reason
from .executor import co
from .jobs import current
from .loop import current_loop
from .promise import BODIES, Promise, Settle

Scopes = tuple["CancelScope", ...]
Ending = Fulfilled | Rejected  # Here a reason is always an exception, ready to be thrown.
Report = Callable[[Ending], None]
_Body = Generator[Any, Any, Any] | Coroutine[Any, Any, Any]


class CancelScope:
    """A block that can be cancelled. From then on every wait in it raises `Cancelled`."""

    def __init__(self) -> None:
        self.cancelled = self._absorbed = self._entered = False
        self._waits: dict[_Wait, None] = {}  # A set that keeps its order.

    def __enter__(self) -> CancelScope:
        if self._entered:
            raise RuntimeError("a scope or group can be entered only once; make a new one")
        self._task, self._entered = current_task(), True
        self._outer = self._task.scopes
        self._task.scopes = (*self._outer, self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        self._task.scopes = self._outer
        del self._task
        # Of several cancelled scopes the outermost absorbs, so that nothing between them goes on.
        is_outermost = self.cancelled and not _any_cancelled(self._outer)
        self._absorbed = is_outermost and isinstance(error, Cancelled)
        return self._absorbed

    def cancel(self) -> None:
        """Cancel the block, even if it is yet to be entered. Too late, or twice, is harmless."""
        self.cancelled = True
        for wait in list(self._waits):
            # Once settled, a promise may carry a lock or an item, which a cancel would lose.
            if wait.promise._state == "pending":
                wait.cancel()


class Task:
    """A body in progress that can be cancelled. `spawn` and `TaskGroup.spawn` make one."""

    def __init__(
        self, function: Callable[[], object], outer: Scopes, on_end: Report | None
    ) -> None:
        self.promise, self._resolve, self._reject = Promise.with_resolvers()
        self._scope, self._on_end = CancelScope(), on_end
        self.scopes: Scopes = (*outer, self._scope)
        co(_run, function, _Wait(_next_turn(), self, scopes=()))

    def __await__(self) -> Generator[Promise[Any], Any, Any]:
        return self.promise.__await__()

    def cancel(self) -> None:
        self._scope.cancel()

    def _end(self, ending: Ending) -> None:
        if self._on_end is not None:
            self._on_end(ending)
        if isinstance(ending, Fulfilled):
            self._resolve(ending.value)
            return
        if self._on_end is not None or isinstance(ending.reason, Cancelled | KeyboardInterrupt):
            self.promise.catch(lambda _: None)  # It is no unhandled rejection.
        self._reject(as_reason(ending.reason))
        if isinstance(ending.reason, KeyboardInterrupt):
            raise ending.reason


def spawn(function: Callable[..., object], /, *args: object) -> Task:
    """Start a task in no group. It calls `function(*args)` in the next turn, and runs the body."""
    return Task(lambda: function(*args), outer=(), on_end=None)


def current_task() -> Task:
    if current.task is None:
        raise RuntimeError("this works only in a task; start one with spawn, and not with co")
    return current.task


async def checkpoint() -> None:
    """Wait one turn of the loop, and then raise `Cancelled` if a cancel is in force."""
    with shield():
        await _next_turn()
    raise_if_cancelled()


@contextmanager
def shield() -> Iterator[None]:
    """Hide from a block every cancel that comes from outside it."""
    with CancelScope():  # Its exit brings the outer scopes back.
        current_task().scopes = ()
        yield


@contextmanager
def timeout(seconds: float) -> Iterator[CancelScope]:
    """Cancel a block after `seconds`, and raise `TimeoutError` if that is what ends it."""
    expired = seconds <= 0  # The timer would come too late for the first checkpoint.

    def expire() -> None:
        nonlocal expired
        expired = expired or not scope.cancelled
        scope.cancel()

    with CancelScope() as scope:
        scope.cancelled = expired
        timer = current_loop().call_later(seconds, expire)
        try:
            yield scope
        finally:
            timer.cancel()
    if expired and scope._absorbed:
        raise TimeoutError(f"the block did not end within {seconds} seconds")


def raise_if_cancelled() -> None:
    if _any_cancelled(current_task().scopes):
        raise Cancelled


class _Wait:
    """A task's wait for a promise or a cancel. As a thenable, it costs the executor no job."""

    def __init__(self, promise: Promise[Any], task: Task, scopes: Scopes) -> None:
        self.promise, self._task, self._scopes = promise, task, scopes
        self._loop, self._decided = current_loop(), False

    def then(self, resume: Settle, _: Settle) -> None:
        self._resume = resume
        self.promise.then(lambda value: self._settled(Fulfilled(value)), self._rejected)
        for scope in self._scopes:
            scope._waits[self] = None
        if _any_cancelled(self._scopes):
            self.cancel()

    def cancel(self) -> None:
        self._decide()
        self.promise._abandon()
        # In a turn and not a job, or a task that swallows every cancel would starve the loop.
        self._loop.call_soon(self._wake, Rejected(Cancelled()))

    def _rejected(self, reason: object) -> None:
        # Unlike a bare body, a task can take what is no `Exception`, such as `Cancelled`.
        is_base = isinstance(reason, BaseException) and not isinstance(reason, Exception)
        self._settled(Rejected(reason if is_base else as_exception(reason)))

    def _settled(self, ending: Ending) -> None:
        if not self._decided:
            self._decide()
            self._wake(ending)

    def _decide(self) -> None:
        self._decided = True
        for scope in self._scopes:
            del scope._waits[self]

    def _wake(self, ending: Ending) -> None:
        outer, current.task = current.task, self._task
        del self._task  # An abandoned promise still refers to this wait.
        try:
            self._resume(ending)
        finally:
            current.task = outer


def _run(function: Callable[[], object], start: _Wait) -> Generator[_Wait, Ending, None]:
    def call() -> Generator[object, Any, Any]:
        return (yield function())

    yield start
    ending = yield from _drive(call())
    current_task()._end(ending)


def _drive(body: _Body) -> Generator[_Wait, Ending, Ending]:
    """Like `yield from body`, with a `_Wait` for each yield. Yielded bodies join the task."""
    ending: Ending = Fulfilled(None)
    while True:
        try:
            if isinstance(ending, Fulfilled):
                yielded = body.send(ending.value)
            else:
                yielded = body.throw(ending.reason)
        except StopIteration as stop:
            return Fulfilled(stop.value)
        except BaseException as error:
            return Rejected(error)
        if isinstance(yielded, BODIES):
            ending = yield from _drive(yielded)
        else:
            wanted = yielded if isinstance(yielded, Promise) else co(lambda it: (yield it), yielded)
            ending = yield _Wait(wanted, current_task(), current_task().scopes)


def _any_cancelled(scopes: Scopes) -> bool:
    return any(scope.cancelled for scope in scopes)


def _next_turn() -> Promise[None]:
    return Promise(lambda resolve, _: current_loop().call_soon(resolve))
