"""aiometer's run_all, on asyncio."""

from functools import partial
from typing import Any

import aiometer

from .asyncio_futures import advance, call, deferred, running, spawn, turn
from .futures import cancel, observe
from .hints import Future, Task, Traits

version = aiometer.__version__
borrowed_futures = True
traits: Traits = {"reasons": "exceptions", "unstarted": "dropped", "siblings": "cancelled"}


def parallel(tasks: list[Task], n: int) -> Future:
    async def run() -> Any:
        try:
            return await aiometer.run_all([partial(call, task) for task in tasks], max_at_once=n)
        except BaseException as error:
            # A task group reports its failures together, in a class that varies by release.
            raise getattr(error, "exceptions", [error])[0] from None

    return spawn(run())
