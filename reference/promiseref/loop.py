"""The event loop: it runs one callback at a time, and every promise job after each."""

from __future__ import annotations

import heapq
import itertools
import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

from .errors import NeverSettlesError, UnhandledRejectionError, as_exception
from .jobs import JobQueue, current
from .promise import BODIES, Promise, promise_for

T = TypeVar("T")
Callback = Callable[..., object]

_LONGEST_WAIT = 3600.0  # Seconds. A lock refuses a timeout that is too long.


class Clock(Protocol):
    """The loop's source of time, in seconds."""

    def now(self) -> float: ...

    def approach(self, deadline: float) -> None:
        """The loop is idle until `deadline`, and will block for whatever time is then left."""


class RealClock:
    """Time that passes by itself."""

    def now(self) -> float:
        return time.monotonic()

    def approach(self, deadline: float) -> None:
        """It cannot be hurried."""


class VirtualClock:
    """Time that starts at 0, stands still while the loop is busy, and jumps when it is idle."""

    def __init__(self) -> None:
        self._now = 0.0

    def now(self) -> float:
        return self._now

    def approach(self, deadline: float) -> None:
        self._now = deadline


class Handle:
    """Something that keeps a loop running: a timer, an immediate or a `keep_alive`."""

    def __init__(self, live: dict[Handle, Callback | None]) -> None:
        self._live = live

    def cancel(self) -> None:
        """Withdraw it, even if it is already due. Too late, or a second time, is harmless."""
        self._live.pop(self, None)


class _Timer(NamedTuple):
    deadline: float
    serial: int  # Equal deadlines fire in the order in which they were set.
    handle: Handle


class Loop:
    """One thread's event loop. `with Loop() as loop:` makes a fresh one current for the block.

    Only `call_from_thread` may be used from another thread. The three hooks can be assigned, and
    an exception from one stops `run`, which can be called again to go on.
    """

    def __init__(self, clock: Clock | None = None) -> None:
        self.clock = RealClock() if clock is None else clock
        self.on_error: Callable[[Exception], object] = _raise_error
        self.on_unhandled_rejection: Callable[[Promise[Any], Any], object] = _raise_unhandled
        self.on_rejection_handled: Callable[[Promise[Any]], object] = lambda promise: None
        self._queue = JobQueue()
        self._live: dict[Handle, Callback | None] = {}  # Neither run nor cancelled yet.
        self._timers: list[_Timer] = []  # A heap.
        self._serials = itertools.count()
        self._immediates: list[Handle] = []  # For the next turn.
        self._turn: deque[Handle] = deque()  # What is left of this turn.
        self._inbox: SimpleQueue[Callback] = SimpleQueue()
        self._running = False
        self._outer: list[tuple[Loop | None, JobQueue]] = []

    def __enter__(self) -> Loop:
        self._outer.append((current.loop, current.queue))
        current.loop, current.queue = self, self._queue
        return self

    def __exit__(self, *exc_info: object) -> None:
        current.loop, current.queue = self._outer.pop()

    def call_soon(self, callback: Callback, *args: object) -> Handle:
        """Set an immediate: call `callback(*args)` in the next turn."""
        handle = self._register(_bound(callback, args))
        self._immediates.append(handle)
        return handle

    def call_later(self, delay: float, callback: Callback, *args: object) -> Handle:
        """Set a timer: call `callback(*args)` once `delay` seconds have passed."""
        if not math.isfinite(delay):
            raise ValueError(f"a delay must be a finite number of seconds, not {delay!r}")
        handle = self._register(_bound(callback, args))
        deadline = self.clock.now() + max(delay, 0)
        heapq.heappush(self._timers, _Timer(deadline, next(self._serials), handle))
        return handle

    def call_from_thread(self, callback: Callback, *args: object) -> None:
        """From any thread, wake the loop and have it call `callback(*args)` on its own."""
        self._inbox.put(_bound(callback, args))

    def keep_alive(self) -> Handle:
        """Make the loop wait for other threads, rather than end, until the handle is cancelled."""
        return self._register(None)

    def run(self) -> None:
        """Run until nothing is left. A pending promise alone does not keep the loop running."""
        self._run(until=lambda: False)

    def run_until(self, promise: Promise[T]) -> T:
        """Run until `promise` settles, then return its value or raise its reason."""
        if not isinstance(promise, Promise):
            raise TypeError(f"expected a promise, not {promise!r}; co() makes one of a coroutine")
        self._check_can_run()
        values: list[T] = []
        reasons: list[object] = []
        promise.then(values.append, reasons.append)
        self._run(until=lambda: bool(values or reasons))
        if reasons:
            raise as_exception(reasons[0])
        if not values:
            raise NeverSettlesError("the promise can never settle: the loop has nothing left to do")
        return values[0]

    def _check_can_run(self) -> None:
        if current.loop is not self:
            raise RuntimeError("this is not this thread's current loop; run it inside `with loop:`")
        if self._running:
            raise RuntimeError("the loop is already running; await the promise instead")

    def _register(self, callback: Callback | None) -> Handle:
        handle = Handle(self._live)
        self._live[handle] = callback
        return handle

    def _run(self, until: Callable[[], bool]) -> None:
        self._check_can_run()
        try:
            self._running = True
            self._drain()
            while not until() and (self._live or not self._inbox.empty()):
                if self._turn:
                    self._call(self._turn.popleft())
                    self._drain()
                else:
                    self._begin_turn()
        finally:
            self._running = False

    def _drain(self) -> None:
        """Run every job, and report on rejections only while there is none."""
        queue, jobs, run = self._queue, self._queue.jobs, Context.run
        while True:
            while jobs:
                run(*jobs.popleft())
            if queue.handled_late:
                _invoke(self.on_rejection_handled, queue.handled_late.popleft())
            elif queue.unhandled:
                _invoke(self.on_unhandled_rejection, *queue.unhandled.popitem(last=False))
            else:
                return

    def _call(self, handle: Handle) -> None:
        callback = self._live.pop(handle, None)
        if callback is not None:
            try:
                callback()
            except Exception as error:
                _invoke(self.on_error, error)

    def _begin_turn(self) -> None:
        """Line up immediates, calls from threads and due timers. What they add waits a turn."""
        if not self._immediates and self._inbox.empty():
            self._wait()
        for _ in range(self._inbox.qsize()):
            self.call_soon(self._inbox.get())
        self._turn.extend(self._immediates)
        self._immediates.clear()
        now = self.clock.now()
        while self._timers and self._timers[0].deadline <= now:
            self._turn.append(heapq.heappop(self._timers).handle)

    def _wait(self) -> None:
        """Block until the next timer is due or another thread calls."""
        while self._timers and self._timers[0].handle not in self._live:
            heapq.heappop(self._timers)  # A cancelled timer must not move a virtual clock.
        timeout = None
        if self._timers:
            deadline = self._timers[0].deadline
            self.clock.approach(deadline)
            timeout = min(max(deadline - self.clock.now(), 0), _LONGEST_WAIT)
        with suppress(Empty):
            self.call_soon(self._inbox.get(timeout=timeout))


def current_loop() -> Loop:
    """Return this thread's loop, which is made on first use."""
    if current.loop is None:
        current.loop = Loop()
        current.loop._queue = current.queue  # Promises may have left jobs there already.
    return current.loop


def sleep(delay: float, value: object = None) -> Promise[Any]:
    """Return a promise that is resolved with `value` once `delay` seconds have passed."""
    return _Sleep(delay, value)


class _Sleep(Promise[Any]):
    """Frees its timer when its last waiter is cancelled, and sets it again if another comes."""

    def __init__(self, delay: float, value: object) -> None:
        resolve, _ = self._as_pending()._resolving_functions()
        self._loop, self._finish = current_loop(), partial(resolve, value)
        self._timer = self._loop.call_later(delay, self._finish)
        self._deadline = self._loop.clock.now() + delay
        self._waiters, self._freed = 0, False

    def then(self, on_fulfilled: Any = None, on_rejected: Any = None) -> Promise[Any]:
        if self._freed:
            left = self._deadline - self._loop.clock.now()
            self._timer, self._freed = self._loop.call_later(left, self._finish), False
        self._waiters += 1
        return super().then(on_fulfilled, on_rejected)

    def _abandon(self) -> None:
        self._waiters -= 1
        if self._waiters == 0:
            self._timer.cancel()
            self._freed = True


def _bound(callback: Callback, args: tuple[object, ...]) -> Callback:
    """The call, to be made later with the context variables of now."""
    return partial(copy_context().run, _invoke, callback, *args)


def _invoke(callback: Callback, *args: object) -> None:
    """Nobody gets a callback's result, so a body that it gives would otherwise never run."""
    if isinstance(result := callback(*args), BODIES):
        promise_for(result)


def _raise_error(error: Exception) -> NoReturn:
    raise error


def _raise_unhandled(promise: Promise[Any], reason: object) -> NoReturn:
    raise UnhandledRejectionError(reason) from as_exception(reason)
