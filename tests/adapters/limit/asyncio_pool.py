"""asyncio-pool's AioPool."""

import asyncio

from asyncio_pool import AioPool
from on_asyncio import call, cancel, deferred, observe, running, spawn  # noqa: F401

traits = {"reasons": "exceptions", "gather_results": "bare"}


def limiter(n):
    pool = AioPool(n, loop=asyncio.get_event_loop())
    return lambda task: pool.spawn_n(call(task))


def gather(tasks, n):
    return spawn(AioPool(n, loop=asyncio.get_event_loop()).map(call, tasks))
