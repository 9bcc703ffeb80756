"""aioitertools' gather with a limit."""

import aioitertools.asyncio
from on_asyncio import call, cancel, deferred, observe, running, spawn  # noqa: F401

traits = {
    "reasons": "exceptions",
    "unstarted": "dropped",
    "siblings": "continue",
    "gather_results": "bare",
}


def parallel(tasks, n):
    return spawn(aioitertools.asyncio.gather(*map(call, tasks), limit=n))


def gather(tasks, n):
    return spawn(aioitertools.asyncio.gather(*map(call, tasks), limit=n, return_exceptions=True))
