"""aiometer's run_all, on asyncio."""

from functools import partial

import aiometer
from on_asyncio import call, cancel, deferred, observe, running, spawn, ungrouped  # noqa: F401

traits = {"reasons": "exceptions", "unstarted": "dropped", "siblings": "cancelled"}


def parallel(tasks, n):
    functions = [partial(call, task) for task in tasks]
    return spawn(ungrouped(aiometer.run_all(functions, max_at_once=n)))
