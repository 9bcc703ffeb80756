"""AnyIO's worker threads on asyncio, under a CapacityLimiter."""

import asyncio

import anyio


class Pool:
    awaited = True

    def __init__(self, size):
        self.size = size

    def run(self, ready):
        async def main():
            self.limiter, stopped = anyio.CapacityLimiter(self.size), anyio.Event()
            self.from_thread = asyncio.get_running_loop().call_soon_threadsafe
            self.stop = stopped.set
            async with anyio.create_task_group() as self.group:
                ready()
                await stopped.wait()

        anyio.run(main)

    def submit(self, work, on_value, on_error):
        async def call():
            with scope:
                try:
                    value = await anyio.to_thread.run_sync(work, limiter=self.limiter)
                except BaseException as error:
                    on_error(error)
                else:
                    on_value(value)

        scope = anyio.CancelScope()
        self.group.start_soon(call)
        return scope

    def cancel(self, scope):
        scope.cancel()


pool = Pool
