"""uvloop, with the futures and tasks that it makes and schedules."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import uvloop

from .asyncio_futures import deferred, running_on
from .asyncio_loops import TRAITS, Loop, Pool, all, all_settled, run_coroutine
from .futures import cancel, observe

if TYPE_CHECKING:
    from promisecheck.adapter import Traits

version = uvloop.__version__
traits: Traits = {**TRAITS, "timer_resolution": 0.001, "timer_ties": "in-order"}
running = partial(running_on, uvloop.Loop)


class UvLoop(Loop):
    new_loop = staticmethod(uvloop.new_event_loop)


class UvPool(Pool):
    new_loop = staticmethod(uvloop.new_event_loop)


loop = UvLoop
pool = UvPool
