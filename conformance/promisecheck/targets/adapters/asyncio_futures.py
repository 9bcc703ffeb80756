"""Futures and tasks, for every library that runs on asyncio."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from promisecheck.adapter import Action, Deferred, Future, Limit, Observer, Task


@cache
def drainable(loop_class: Any) -> Any:
    """One loop for all programs. It notes when it is given work, as no loop says so in public."""

    class Drainable(loop_class):  # type: ignore[misc]
        busy = False

        def call_soon(self, *call: Any, **options: Any) -> Any:
            self.busy = True
            return super().call_soon(*call, **options)

        def call_soon_threadsafe(self, *call: Any, **options: Any) -> Any:
            self.busy = True
            return super().call_soon_threadsafe(*call, **options)

        def drain(self) -> None:
            while self.busy:
                self.busy = False
                super().call_soon(self.stop)
                self.run_forever()

    return Drainable()


@contextmanager
def running_on(loop_class: type, observer: Observer) -> Iterator[Action]:
    def report(_: object, context: dict[str, Any]) -> None:
        # The rest is about exceptions that nobody retrieved, which the garbage collector times.
        if "handle" in context:
            observer.uncaught(context["exception"])

    loop = drainable(loop_class)
    asyncio.set_event_loop(loop)
    # The last program's tasks are ended only now, when they can add nothing to its trace.
    while tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.drain()
    loop.set_exception_handler(report)
    yield loop.drain


def running(observer: Observer) -> AbstractContextManager[Action]:
    return running_on(asyncio.SelectorEventLoop, observer)


def deferred() -> Deferred:
    future = asyncio.get_event_loop().create_future()
    return future, future.set_result, future.set_exception


def spawn(coroutine: Coroutine[Any, Any, Any]) -> Future:
    return asyncio.get_event_loop().create_task(coroutine)


async def call(task: Task) -> Any:
    return await task()


def limit_by(semaphore_class: Any, n: int) -> Limit:
    slots = cache(lambda: semaphore_class(n))  # Some can only be made inside a task.

    async def run(task: Task) -> Any:
        async with slots():
            return await task()

    return lambda task: spawn(run(task))
