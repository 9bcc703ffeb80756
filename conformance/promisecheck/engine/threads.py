"""Runs jobs side by side, and ends them together."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_STOP: ContextVar[Event] = ContextVar("stop")


def cores() -> int:
    """Those that this process may use, where the system tells."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(threads: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """Leaving it, as on an error or Ctrl-C, ends each job at its next `heed_stop`."""
    stop = Event()
    pool = ThreadPoolExecutor(threads, initializer=_STOP.set, initargs=(stop,))
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def heed_stop() -> None:
    """Signals reach only the main thread, so the others call this while they wait."""
    if (stop := _STOP.get(None)) and stop.is_set():
        raise KeyboardInterrupt
