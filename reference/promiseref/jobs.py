"""The work that promises leave for the loop: jobs to run and rejections to report."""

from __future__ import annotations

import threading
from collections import OrderedDict, deque
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .loop import Loop
    from .promise import Promise
    from .tasks import Task

# The arguments of `Context.run`: a context, a function and its own. Far cheaper than a closure.
Job = tuple[Any, ...]


class JobQueue:
    """Promises fill it and the loop empties it, each part first in, first out."""

    def __init__(self) -> None:
        self.jobs: deque[Job] = deque()
        self.unhandled: OrderedDict[Promise[Any], object] = OrderedDict()
        self.handled_late: deque[Promise[Any]] = deque()

    def note_handled(self, promise: Promise[Any]) -> None:
        """Withdraw the report on a rejected promise, or follow it up if it has gone out."""
        if promise in self.unhandled:
            del self.unhandled[promise]
        else:
            self.handled_late.append(promise)


class _Current(threading.local):
    """Each thread's own queue, the loop that empties it, and the task that is taking a step."""

    def __init__(self) -> None:
        self.queue = JobQueue()
        self.loop: Loop | None = None
        self.task: Task | None = None


current = _Current()
