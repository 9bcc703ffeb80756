"""Correct limiters on futures that can be cancelled and call back inline, for tests to break."""

from collections import deque
from functools import partial
from types import SimpleNamespace

traits = {"reasons": "exceptions", "unstarted": "started", "siblings": "continue"}


class Cancelled(Exception):
    pass


class Future:
    def __init__(self):
        self.state = self.value = self.on_cancel = None
        self.callbacks = []

    def settle(self, state, value):
        if not self.state:
            self.state, self.value = state, value
            for callback in self.callbacks:
                callback(self)

    def when_done(self, callback):
        callback(self) if self.state else self.callbacks.append(callback)


def deferred():
    future = Future()
    return future, partial(future.settle, "fulfilled"), partial(future.settle, "rejected")


def observe(future, on_value, on_error):
    future.when_done(
        lambda _: (on_value if future.state == "fulfilled" else on_error)(future.value)
    )


def cancel(future):
    if not future.state:
        future.settle("rejected", Cancelled())
        if future.on_cancel:
            future.on_cancel()


def attempt(task):
    try:
        return task()
    except Exception as error:
        failed = Future()
        failed.settle("rejected", error)
        return failed


def limiter(n):
    waiting, free, pumping = deque(), n, False

    def pump():
        nonlocal free, pumping
        if pumping:
            return
        pumping = True
        while free and waiting:
            future, task = waiting.popleft()
            if future.state:  # Cancelled while it waited.
                continue
            free -= 1
            work = attempt(task)
            future.on_cancel = partial(cancel, work)
            work.when_done(partial(release, future))
        pumping = False

    def release(future, work):
        nonlocal free
        free += 1
        future.settle(work.state, work.value)
        pump()

    def limit(task):
        future = Future()
        waiting.append((future, task))
        pump()
        return future

    return limit


def record(call):
    if call.state == "fulfilled":
        return SimpleNamespace(is_error=False, value=call.value)
    return SimpleNamespace(is_error=True, error=call.value)


def each(tasks, n, collects):
    future, calls, left = Future(), list(map(limiter(n), tasks)), len(tasks)

    def ended(call):
        nonlocal left
        left -= 1
        if call.state == "rejected" and not collects:
            future.settle("rejected", call.value)
        elif not left:
            future.settle("fulfilled", [record(c) if collects else c.value for c in calls])

    future.on_cancel = lambda: [cancel(call) for call in reversed(calls)]
    for call in calls:
        call.when_done(ended)
    if not calls:
        future.settle("fulfilled", [])
    return future


parallel = partial(each, collects=False)
gather = partial(each, collects=True)
