"""Trio's worker threads, under a CapacityLimiter."""

import trio

traits = {"start_order": "by-turn"}  # Trio runs the tasks of one turn in no fixed order.


class Pool:
    awaited = True

    def __init__(self, size):
        self.limiter, self.stopped = trio.CapacityLimiter(size), trio.Event()
        self.stop = self.stopped.set

    def run(self, ready):
        async def main():
            self.from_thread = trio.lowlevel.current_trio_token().run_sync_soon
            async with trio.open_nursery() as self.nursery:
                ready()
                await self.stopped.wait()

        trio.run(main)

    def submit(self, work, on_value, on_error):
        async def call():
            with scope:
                try:
                    value = await trio.to_thread.run_sync(work, limiter=self.limiter)
                except BaseException as error:
                    on_error(error)
                else:
                    on_value(value)

        scope = trio.CancelScope()
        self.nursery.start_soon(call)
        return scope

    def cancel(self, scope):
        scope.cancel()


pool = Pool
