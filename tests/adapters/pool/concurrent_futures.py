"""The standard library's ThreadPoolExecutor, which has no loop."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial


def deliver(on_value, on_error, future):
    try:
        value = future.result()
    except BaseException as error:
        on_error(error)
    else:
        on_value(value)


class Pool:
    def __init__(self, size):
        self.executor = ThreadPoolExecutor(size)
        self.close = self.executor.shutdown

    def submit(self, work, on_value, on_error):
        future = self.executor.submit(work)
        future.add_done_callback(partial(deliver, on_value, on_error))
        return future

    def cancel(self, future):
        future.cancel()

    def shutdown(self):
        self.executor.shutdown(wait=False)


pool = Pool
