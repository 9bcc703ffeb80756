"""promiseref's tasks, groups and synchronisation."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, cast

import promiseref

from .queue_methods import *


class IdleClock(promiseref.VirtualClock):
    """Where it would jump, it first wakes whoever waits for the loop to be idle."""

    def __init__(self) -> None:
        super().__init__()
        self.watchers: deque[Callable[[], None]] = deque()

    def approach(self, deadline: float) -> None:
        if self.watchers and deadline > self.now():
            # Unlike an immediate, this ends the wait that the loop is about to begin.
            promiseref.current_loop().call_from_thread(self.watchers.popleft())
        else:
            super().approach(deadline)


def run_main(main: Callable[[], Awaitable[object]]) -> object:
    with promiseref.Loop(IdleClock()) as loop:
        loop.on_unhandled_rejection = lambda promise, reason: None
        try:
            return loop.run_until(promiseref.spawn(main).promise)
        except promiseref.Rejection as rejection:
            error = rejection.reason if isinstance(rejection.reason, BaseException) else rejection
        raise error


async def until_idle() -> None:
    loop = promiseref.current_loop()
    idle, resolve, _ = promiseref.Promise.with_resolvers()
    cast(IdleClock, loop.clock).watchers.append(resolve)
    timer = loop.call_later(1, resolve)  # Never due, but without a timer the clock is not asked.
    try:
        await idle
    finally:
        timer.cancel()


checkpoint = promiseref.checkpoint
sleep = promiseref.sleep
start_task = promiseref.spawn
current_task = promiseref.current_task
cancelled_error = promiseref.Cancelled
timeout_error = TimeoutError
cancel_scope = promiseref.CancelScope
task_group = promiseref.TaskGroup
timeout = promiseref.timeout
shield = promiseref.shield
new_event = promiseref.Event
new_lock = promiseref.Lock
new_semaphore = promiseref.Semaphore
new_condition = promiseref.Condition
new_queue = promiseref.Queue
would_block_error = promiseref.WouldBlock
closed_error = promiseref.Closed


def now() -> float:
    return promiseref.current_loop().clock.now()


def cancel_task(task: promiseref.Task) -> None:
    task.cancel()


def start_child(group: promiseref.TaskGroup, function: Callable[[], object]) -> promiseref.Task:
    return group.spawn(function)


def cancel_group(group: promiseref.TaskGroup) -> None:
    group.cancel()


def cancel_timeout(scope: promiseref.CancelScope) -> None:
    scope.cancel()


def close_sending(queue: promiseref.Queue[Any]) -> None:
    queue.close()
