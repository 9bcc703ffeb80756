"""trio's CapacityLimiter. trio has no futures, so an Event and a CancelScope stand in for one."""

from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from queue import SimpleQueue

import trio
import trio.testing

# trio runs the tasks of one turn in a random order.
traits = {"reasons": "exceptions", "start_order": "by-turn"}
nursery = None


@contextmanager
def running(observer):
    """In guest mode trio runs only when we call what it queues."""
    queue = SimpleQueue()

    def pump():
        while (callback := queue.get()) is not None:
            callback()

    async def main():
        global nursery
        async with trio.open_nursery() as nursery:
            queue.put(None)
            await trio.sleep_forever()

    async def until_idle():
        await trio.testing.wait_all_tasks_blocked()
        queue.put(None)

    def drain():
        nursery.start_soon(until_idle)
        pump()

    trio.lowlevel.start_guest_run(
        main, run_sync_soon_threadsafe=queue.put, done_callback=lambda _: queue.put(None)
    )
    pump()
    yield drain
    nursery.cancel_scope.cancel()
    pump()


def deferred():
    future = Future()
    return future, future.set_result, future.set_exception


def observe(future, on_value, on_error):
    def done(_):
        error = CancelledError() if future.cancelled() else future.exception()
        on_value(future.result()) if error is None else on_error(error)

    future.add_done_callback(done)


def cancel(future):
    future.cancel()


async def wait_for(future):
    done = trio.Event()
    future.add_done_callback(lambda _: done.set())
    try:
        await done.wait()
    finally:
        future.cancel()
    if (error := future.exception()) is not None:
        raise error
    return future.result()


def limiter(n):
    capacity = trio.CapacityLimiter(n)

    async def run(task, future, scope):
        with scope:
            try:
                async with capacity:
                    settle, result = future.set_result, await wait_for(task())
            except Exception as error:
                settle, result = future.set_exception, error
            if not future.cancelled():
                settle(result)

    def limit(task):
        future, scope = Future(), trio.CancelScope()
        future.add_done_callback(lambda _: scope.cancel())
        nursery.start_soon(run, task, future, scope)
        return future

    return limit
