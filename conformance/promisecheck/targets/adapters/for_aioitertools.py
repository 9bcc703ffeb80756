"""aioitertools' gather with a limit."""

import aioitertools.asyncio

from .asyncio_futures import advance, call, deferred, running, spawn, turn
from .futures import cancel, observe
from .hints import Future, Task, Traits

version = aioitertools.__version__
borrowed_futures = True
traits: Traits = {
    "reasons": "exceptions",
    "unstarted": "dropped",
    "siblings": "continue",
    "gather_results": "bare",
}


def parallel(tasks: list[Task], n: int) -> Future:
    return spawn(aioitertools.asyncio.gather(*map(call, tasks), limit=n))


def gather(tasks: list[Task], n: int) -> Future:
    return spawn(aioitertools.asyncio.gather(*map(call, tasks), limit=n, return_exceptions=True))
