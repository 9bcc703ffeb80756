"""What the adapters of all libraries on asyncio share. The tests put this folder on the path."""

import asyncio
import selectors
from contextlib import contextmanager


class StopsWhenIdle(selectors.SelectSelector):
    """The loop asks its selector to wait only when it has nothing to run."""

    def select(self, timeout=None):
        if timeout != 0:
            asyncio.get_running_loop().stop()
        return []


@contextmanager
def running(observer):
    def report(loop, context):
        # The rest is about exceptions that nobody retrieved, which the garbage collector times.
        if "handle" in context:
            observer.uncaught(context["exception"])

    loop = asyncio.SelectorEventLoop(StopsWhenIdle())
    loop.set_exception_handler(report)
    asyncio.set_event_loop(loop)
    yield loop.run_forever
    loop.set_exception_handler(lambda loop, context: None)
    while tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.run_forever()
    loop.close()


def deferred():
    future = asyncio.get_event_loop().create_future()
    return future, future.set_result, future.set_exception


def observe(future, on_value, on_error):
    def done(_):
        error = asyncio.CancelledError() if future.cancelled() else future.exception()
        on_value(future.result()) if error is None else on_error(error)

    future.add_done_callback(done)


def cancel(future):
    future.cancel()


def spawn(coroutine):
    return asyncio.get_event_loop().create_task(coroutine)


async def call(task):
    return await task()


async def ungrouped(awaitable):
    """A task group reports its failures together."""
    try:
        return await awaitable
    except BaseExceptionGroup as group:
        raise group.exceptions[0] from None
