"""asyncio's Semaphore, and the usual recipe that joins it with gather."""

import asyncio

from on_asyncio import cancel, deferred, observe, running, spawn  # noqa: F401

traits = {
    "reasons": "exceptions",
    "unstarted": "started",
    "siblings": "continue",
    "gather_results": "bare",
}


def limiter(n):
    semaphore = asyncio.Semaphore(n)

    async def run(task):
        async with semaphore:
            return await task()

    return lambda task: spawn(run(task))


def parallel(tasks, n):
    return asyncio.gather(*map(limiter(n), tasks))


def gather(tasks, n):
    return asyncio.gather(*map(limiter(n), tasks), return_exceptions=True)
