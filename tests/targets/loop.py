"""A correct loop unlike the reference: one callback a turn, timers first, on a clock of its own."""

import math
from collections import deque
from functools import partial

traits = {
    "timer_ties": "in-order",
    "overdue_timers": "by-deadline",
    "infinite_delay": "never",
    "late_cancel": "ignored",
}
TURN_SECONDS = 0.0002


class Entry:
    def __init__(self, queue, call, deadline=0):
        self.queue, self.callback, self.deadline = queue, partial(*call), deadline
        queue.append(self)

    def cancel(self):
        if self in self.queue:
            self.queue.remove(self)


class Loop:
    def __init__(self, on_error):
        self.on_error, self.time = on_error, 0.0
        self.immediates, self.timers, self.jobs = [], [], deque()

    def now(self):
        return self.time

    def soon(self, *call):
        return Entry(self.immediates, call).cancel

    def later(self, seconds, *call):
        entry = Entry(self.timers, call, self.time + seconds)
        self.timers.sort(key=lambda timer: timer.deadline)
        return entry.cancel

    def job(self, callback):
        self.jobs.append(callback)

    def from_thread(self, *call):
        Entry(self.immediates, call)

    def run(self):
        self.running = True
        self.drain()
        while self.running:
            if not self.immediates and self.timers[0].deadline < math.inf:
                self.time = max(self.time, self.timers[0].deadline)
            if self.timers and self.timers[0].deadline <= self.time:
                self.call(self.timers.pop(0).callback)
            if self.immediates:
                self.call(self.immediates.pop(0).callback)
            self.time += TURN_SECONDS

    def call(self, callback):
        try:
            callback()
        except Exception as error:
            self.on_error(error)
        self.drain()

    def drain(self):
        while self.jobs:
            self.jobs.popleft()()

    def stop(self):
        self.running = False

    def close(self):
        pass


loop = Loop
