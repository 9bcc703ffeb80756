"""Runs searches side by side, and ends them together."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import ContextVar
from threading import Event

_STOP: ContextVar[Event] = ContextVar("stop")


def cores() -> int:
    """Those that this process may use, where the system tells."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(jobs: Iterable[Callable[[], object]], threads: int) -> None:
    """An error in one job, or Ctrl-C, ends each of the others at its next `heed_stop`."""
    stop = Event()
    pool = ThreadPoolExecutor(threads, initializer=_STOP.set, initargs=(stop,))
    try:
        for job in as_completed([pool.submit(job) for job in jobs]):
            job.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def heed_stop() -> None:
    """Signals reach only the main thread, so the others call this while they wait."""
    if (stop := _STOP.get(None)) and stop.is_set():
        raise KeyboardInterrupt
