"""Synchronisation between tasks: events, locks, semaphores, conditions and queues.

A cancel loses nothing here, for two reasons. A waiter leaves its line at the moment when it is
cancelled. And what it waits for is handed to it as it is woken, after which no cancel reaches it.
"""

from collections import deque
from contextlib import suppress
from typing import Any, Generic, TypeVar

from .errors import Cancelled
from .promise import Promise
from .tasks import raise_if_cancelled, shield

T = TypeVar("T")


class WouldBlock(Exception):
    """The queue is full or empty, and the call was one that does not wait."""


class Closed(Exception):
    """The queue takes no more items, or has no more to give."""


class _Waiter(Promise[Any]):
    def __init__(self, line: "_WaitQueue", offer: object) -> None:
        self._as_pending()
        self._line, self.offer = line, offer

    def _abandon(self) -> None:
        self._line.remove(self)


class _WaitQueue(deque[_Waiter]):
    """A line of waiting tasks, first come first served."""

    def wait(self, offer: object = None) -> Promise[Any]:
        """Join the line, with an offer for whoever does the waking. Await the result at once."""
        self.append(_Waiter(self, offer))
        return self[-1]

    def wake(self, value: object = None) -> Any:
        """Give `value` to the first waiter, and return its offer."""
        waiter = self.popleft()
        waiter._settle("fulfilled", value)  # Not `resolve`, which would follow a thenable.
        return waiter.offer


class Event:
    """A flag that is set once, and that tasks can wait for."""

    def __init__(self) -> None:
        self._is_set = False
        self._waiters = _WaitQueue()

    def set(self) -> None:
        self._is_set = True
        while self._waiters:
            self._waiters.wake()

    async def wait(self) -> None:
        raise_if_cancelled()
        if not self._is_set:
            await self._waiters.wait()


class Semaphore:
    """`async with` it: at most `n` tasks are inside at a time."""

    def __init__(self, n: int) -> None:
        if not isinstance(n, int) or n < 1:
            raise ValueError(f"a semaphore's size must be a whole number, 1 or more, not {n!r}")
        self._free = n
        self._waiters = _WaitQueue()

    async def __aenter__(self) -> None:
        raise_if_cancelled()
        if self._free:
            self._free -= 1
        else:
            await self._waiters.wait()

    async def __aexit__(self, *exc_info: object) -> None:
        if self._waiters:
            self._waiters.wake()  # The slot is never free in between, so no newcomer can take it.
        else:
            self._free += 1


class Lock(Semaphore):
    """`async with` it: one task is inside at a time."""

    def __init__(self) -> None:
        super().__init__(1)


class Condition(Lock):
    """A lock whose holder can give it up until another task notifies it."""

    def __init__(self) -> None:
        super().__init__()
        self._listeners = _WaitQueue()

    async def wait(self) -> None:
        """Wait to be notified. The lock is held again afterwards, also after a cancel."""
        if self._free:
            raise RuntimeError("the lock is not held; wait inside `async with condition:`")
        raise_if_cancelled()
        await self.__aexit__()
        notified = False
        with suppress(Cancelled):  # Not `finally`, as a task that is garbage cannot wait.
            notified = await self._listeners.wait()
        with shield():
            await self.__aenter__()
        if not notified:
            raise Cancelled

    def notify(self, n: int = 1) -> None:
        for _ in range(min(n, len(self._listeners))):
            self._listeners.wake(True)

    def notify_all(self) -> None:
        self.notify(len(self._listeners))


class Queue(Generic[T]):
    """At most `capacity` items on their way between tasks, first in, first out."""

    def __init__(self, capacity: int) -> None:
        if not isinstance(capacity, int) or capacity < 1:
            raise ValueError(f"a capacity must be a whole number, 1 or more, not {capacity!r}")
        self._capacity, self._closed = capacity, False
        self._items: deque[T] = deque()
        self._getters, self._putters = _WaitQueue(), _WaitQueue()

    async def put(self, item: T) -> None:
        raise_if_cancelled()
        if len(self._items) < self._capacity or self._closed:
            self.put_nowait(item)
        else:
            await self._putters.wait(item)

    async def get(self) -> T:
        raise_if_cancelled()
        return self.get_nowait() if self._items or self._closed else await self._getters.wait()

    def put_nowait(self, item: T) -> None:
        if self._closed:
            raise Closed("the queue is closed")
        if len(self._items) == self._capacity:
            raise WouldBlock("the queue is full")
        if self._getters:
            self._getters.wake(item)
        else:
            self._items.append(item)

    def get_nowait(self) -> T:
        if not self._items:
            raise Closed("no item is left") if self._closed else WouldBlock("the queue is empty")
        if self._putters:
            self._items.append(self._putters.wake())
        return self._items.popleft()

    def close(self) -> None:
        """Refuse all puts, also those that wait. What is in the queue can still be got."""
        self._closed = True
        while line := self._putters or self._getters:
            line.popleft()._reject(Closed("the queue is closed"))
