"""multiprocessing's ThreadPool, which has no loop."""

from multiprocessing.pool import ThreadPool


class Pool:
    def __init__(self, size):
        self.pool = ThreadPool(size)
        self.shutdown = self.close = self.pool.close

    def submit(self, work, on_value, on_error):
        self.pool.apply_async(work, callback=on_value, error_callback=on_error)


pool = Pool
