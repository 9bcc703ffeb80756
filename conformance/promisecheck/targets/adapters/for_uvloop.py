"""uvloop, with the futures and tasks that it makes and schedules."""

from functools import partial
from typing import Any

import uvloop

from .asyncio_futures import deferred, running_on
from .asyncio_loops import TRAITS, Loop, Pool, all, all_settled, run_coroutine
from .asyncio_sync import *
from .futures import cancel, observe
from .hints import CoroutineFunction, Traits

version = uvloop.__version__
traits: Traits = {
    **TRAITS,
    **TASK_TRAITS,
    **SYNC_TRAITS,
    "timer_resolution": 0.001,
    "timer_ties": "in-order",
}


class LoopUntilIdle(uvloop.Loop):  # type: ignore[misc]
    """uvloop has no selector to ask, so this notes when it is given work."""

    busy = False

    def call_soon(self, *call: Any, **options: Any) -> Any:
        self.busy = True
        return super().call_soon(*call, **options)

    def call_soon_threadsafe(self, *call: Any, **options: Any) -> Any:
        self.busy = True
        return super().call_soon_threadsafe(*call, **options)

    def run_forever(self) -> None:
        while self.busy:
            self.busy = False
            super().call_soon(self.stop)
            super().run_forever()


running = partial(running_on, LoopUntilIdle())


class VirtualUvLoop(VirtualTime, uvloop.Loop):  # type: ignore[misc]
    """libuv's clock cannot be moved, so here its timers are not used."""


def run_main(main: CoroutineFunction) -> None:  # type: ignore[no-redef]
    run_on(VirtualUvLoop, main)


def run_in_real_time(main: CoroutineFunction) -> None:  # type: ignore[no-redef]
    uvloop.run(main())


class UvLoop(Loop):
    new_loop = staticmethod(uvloop.new_event_loop)


class UvPool(Pool):
    new_loop = staticmethod(uvloop.new_event_loop)


loop = UvLoop
pool = UvPool
