"""The thread pool: workers do the blocking work, and the loop thread settles its promises."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from .errors import as_reason
from .loop import current_loop
from .promise import Promise, Settle

T = TypeVar("T")


class Pool:
    """At most `size` threads, which take work first in, first out. Use it from one loop thread."""

    def __init__(self, size: int = 4) -> None:
        if not isinstance(size, int) or size < 1:
            raise ValueError(f"a pool's size must be a whole number, 1 or more, not {size!r}")
        self._size = size
        self._workers: list[threading.Thread] = []
        self._backlog: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._open = True

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        # An error, or Ctrl-C, must not be held up by work that may never finish.
        self.shutdown(wait=error_type is None)

    def submit(self, function: Callable[..., T], /, *args: object, **kwargs: object) -> Promise[T]:
        """Return a promise for what `function(*args, **kwargs)` returns or raises on a worker."""
        if not self._open:
            raise RuntimeError("the pool is shut down and takes no more work")
        if len(self._workers) < self._size:
            # A daemon, so that an idle or stuck worker cannot keep the process from ending.
            worker = threading.Thread(target=self._serve, name="promiseref-worker", daemon=True)
            worker.start()
            self._workers.append(worker)

        loop = current_loop()
        promise, resolve, reject = Promise.with_resolvers()
        in_flight = loop.keep_alive()

        def complete(settle: Settle, result: object) -> None:  # On the loop thread.
            in_flight.cancel()
            settle(result)

        def work() -> None:  # On a worker.
            try:
                completion = partial(complete, resolve, function(*args, **kwargs))
            except BaseException as error:  # Even SystemExit, or the promise would never settle.
                completion = partial(complete, reject, as_reason(error))
            loop.call_from_thread(completion)

        self._backlog.put(partial(copy_context().run, work))
        return promise

    def shutdown(self, *, wait: bool = True) -> None:
        """Take no more work, and with `wait`, block until the workers have ended.

        Either way all submitted work is done, and the loop delivers its results when it runs.
        """
        self._open = False
        for _ in self._workers:
            self._backlog.put(None)
        if wait:
            for worker in self._workers:
                worker.join()

    def _serve(self) -> None:
        for work in iter(self._backlog.get, None):
            work()
