"""aiometer's run_all, on asyncio."""

from functools import partial

import aiometer

from .asyncio_futures import advance, call, deferred, running, spawn, turn
from .futures import cancel, observe
from .hints import Future, Task, Traits

version = aiometer.__version__
borrowed_futures = True
traits: Traits = {
    "reasons": "exceptions",
    "unstarted": "dropped",
    "siblings": "cancelled",
    "parallel_failure": "group-if-several",
}


def parallel(tasks: list[Task], n: int) -> Future:
    return spawn(aiometer.run_all([partial(call, task) for task in tasks], max_at_once=n))
