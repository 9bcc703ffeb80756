"""The CPU time of one job in promiseref, asyncio and uvloop: `jobs.py [JOBS [ROUNDS]]`.

Each shape is written twice, in the cheapest plain way that each runtime has. A promise job also
makes and settles a promise, which a callback of asyncio does not.
"""

import asyncio
import gc
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from importlib import import_module
from time import process_time
from typing import Any

from promiseref import Loop, Promise, co

AsyncioLoop = asyncio.AbstractEventLoop
GOAL = 0.5
"""promiseref's share of asyncio's time."""


def ignore(value: object) -> None:
    pass


class OnPromiseref:
    """Each shape sets up `jobs` jobs, and gives the promise to wait for."""

    @staticmethod
    def relay(jobs: int) -> Promise[Any]:
        """Each job queues the next."""
        settled = Promise.resolve()
        done, finish, _ = Promise.with_resolvers()

        def step(_: object) -> None:
            nonlocal jobs
            jobs -= 1
            settled.then(step if jobs else finish)

        settled.then(step)
        return done

    @staticmethod
    def chain(jobs: int) -> Promise[Any]:
        """Each job settles the next of a row of pending promises."""
        last = Promise.resolve(0)
        for _ in range(jobs):
            last = last.then(lambda value: value + 1)
        return last

    @staticmethod
    def fan(jobs: int) -> Promise[Any]:
        """One promise has all the handlers."""
        promise, resolve, _ = Promise.with_resolvers()
        for _job in range(jobs):
            promise.then(ignore)
        resolve()
        return promise

    @staticmethod
    def awaits(jobs: int) -> Promise[Any]:
        """A coroutine gives way again and again."""

        async def body() -> None:
            settled = Promise.resolve()
            for _ in range(jobs):
                await settled

        return co(body)


class OnAsyncio:
    @staticmethod
    def relay(loop: AsyncioLoop, jobs: int) -> asyncio.Future[Any]:
        done = loop.create_future()

        def step() -> None:
            nonlocal jobs
            jobs -= 1
            loop.call_soon(step) if jobs else done.set_result(None)

        loop.call_soon(step)
        return done

    @staticmethod
    def chain(loop: AsyncioLoop, jobs: int) -> asyncio.Future[Any]:
        def pass_on(derived: asyncio.Future[int], source: asyncio.Future[int]) -> None:
            derived.set_result(source.result() + 1)

        last = loop.create_future()
        last.set_result(0)
        for _ in range(jobs):
            source, last = last, loop.create_future()
            source.add_done_callback(partial(pass_on, last))
        return last

    @staticmethod
    def fan(loop: AsyncioLoop, jobs: int) -> asyncio.Future[Any]:
        future = loop.create_future()
        for _ in range(jobs):
            future.add_done_callback(ignore)
        future.set_result(None)
        return future

    @staticmethod
    def awaits(loop: AsyncioLoop, jobs: int) -> asyncio.Future[Any]:
        async def body() -> None:
            for _ in range(jobs):
                await asyncio.sleep(0)

        return loop.create_task(body())


def on_promiseref(shape: str, jobs: int) -> None:
    with Loop() as loop:
        loop.run_until(getattr(OnPromiseref, shape)(jobs))


def on_asyncio(new_loop: Callable[[], AsyncioLoop], shape: str, jobs: int) -> None:
    with closing(new_loop()) as loop:
        loop.run_until_complete(getattr(OnAsyncio, shape)(loop, jobs))


def microseconds(run: Callable[[str, int], None], shape: str, jobs: int) -> float:
    gc.collect()
    start = process_time()
    run(shape, jobs)
    return (process_time() - start) / jobs * 1e6


def main(jobs: int = 20_000, rounds: int = 9) -> None:
    runtimes: dict[str, Callable[[str, int], None]] = {
        "promiseref": on_promiseref,
        "asyncio": partial(on_asyncio, asyncio.new_event_loop),
    }
    with suppress(ImportError):
        runtimes["uvloop"] = partial(on_asyncio, import_module("uvloop").new_event_loop)
    print(f"{'µs a job':8}", *(f"{name:>10}" for name in runtimes), " promiseref / asyncio")
    for shape in ("relay", "chain", "fan", "awaits"):
        # The runtimes take turns, so that a busy spell of the machine falls on all of them.
        times = [[microseconds(r, shape, jobs) for r in runtimes.values()] for _ in range(rounds)]
        best = [min(column) for column in zip(*times, strict=True)]
        ratio = best[0] / best[1]
        verdict = "" if ratio <= GOAL else ", a miss"
        print(f"{shape:8}", *(f"{time:10.2f}" for time in best), f" {ratio:.2f}{verdict}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
