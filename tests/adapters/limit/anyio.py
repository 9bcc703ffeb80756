"""anyio's CapacityLimiter, on asyncio."""

import anyio
from on_asyncio import cancel, deferred, observe, running, spawn  # noqa: F401

traits = {"reasons": "exceptions"}


def limiter(n):
    capacity = anyio.CapacityLimiter(n)

    async def run(task):
        async with capacity:
            return await task()

    return lambda task: spawn(run(task))
