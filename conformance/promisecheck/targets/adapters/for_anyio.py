"""anyio's CapacityLimiter and worker threads, on asyncio."""

import asyncio
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from importlib import metadata

import anyio

from .asyncio_futures import advance, deferred, limit_by, running, turn
from .awaited_pool import AwaitedPool
from .futures import cancel, observe
from .hints import Action, Limit, Traits

with suppress(metadata.PackageNotFoundError):  # A checkout that is not installed has none.
    version = metadata.version("anyio")
borrowed_futures = True
traits: Traits = {"reasons": "exceptions"}

# It imports its backend on first use, which in a program would look like a blocked loop.
anyio.run(anyio.to_thread.run_sync, int)


def limiter(n: int) -> Limit:
    return limit_by(anyio.CapacityLimiter, n)


class Pool(AwaitedPool):
    library = anyio

    def run(self, ready: Action) -> None:
        async def main() -> None:
            # Outside a task, anyio 3 knows its backend only by the context.
            post = asyncio.get_running_loop().call_soon_threadsafe
            self.from_thread = partial(post, context=copy_context())
            async with anyio.create_task_group() as group:
                await self.serve(group, ready)

        anyio.run(main)


pool = Pool
