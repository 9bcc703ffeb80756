"""A correct pool unlike the reference: a thread for each task, started a turn late by the loop."""

from collections import deque
from functools import partial
from queue import SimpleQueue
from threading import Thread
from types import SimpleNamespace


class Pool:
    def __init__(self, size):
        self.free, self.backlog, self.inbox = size, deque(), SimpleQueue()
        self.from_thread = self.inbox.put

    def run(self, ready):
        ready()
        for callback in iter(self.inbox.get, None):
            try:
                callback()
            except Exception:
                continue

    def stop(self):
        self.inbox.put(None)

    def submit(self, work, on_value, on_error):
        task = SimpleNamespace(work=work, on_value=on_value, on_error=on_error)
        self.backlog.append(task)
        self.inbox.put(self.dispatch)
        return task

    def cancel(self, task):
        if task in self.backlog:
            self.backlog.remove(task)
            self.inbox.put(partial(task.on_error, RuntimeError("cancelled")))

    def shutdown(self):
        """It has no idle threads to end."""

    def dispatch(self):
        while self.free and self.backlog:
            self.free -= 1
            Thread(target=self.serve, args=[self.backlog.popleft()], daemon=True).start()

    def serve(self, task):
        try:
            completion = partial(task.on_value, task.work())
        except BaseException as error:
            completion = partial(task.on_error, error)
        self.inbox.put(self.vacate)
        self.inbox.put(completion)

    def vacate(self):
        self.free += 1
        self.dispatch()


pool = Pool
