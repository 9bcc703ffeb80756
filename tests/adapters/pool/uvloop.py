"""uvloop's `run_in_executor`."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import uvloop


def deliver(on_value, on_error, future):
    try:
        value = future.result()
    except BaseException as error:
        on_error(error)
    else:
        on_value(value)


class Pool:
    def __init__(self, size):
        self.loop, self.executor = uvloop.new_event_loop(), ThreadPoolExecutor(size)
        self.from_thread, self.stop = self.loop.call_soon_threadsafe, self.loop.stop

    def run(self, ready):
        self.loop.call_soon(ready)
        self.loop.run_forever()
        self.executor.shutdown()
        self.loop.close()

    def submit(self, work, on_value, on_error):
        future = self.loop.run_in_executor(self.executor, work)
        future.add_done_callback(partial(deliver, on_value, on_error))
        return future

    def cancel(self, future):
        future.cancel()


pool = Pool
