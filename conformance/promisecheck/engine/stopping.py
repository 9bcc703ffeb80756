"""Makes a request to stop unwind every thread as Ctrl-C does, so that no child is left."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar

_STOP: ContextVar[threading.Event] = ContextVar("stop")


@contextmanager
def stoppable() -> Iterator[None]:
    """Treat a request to terminate as Ctrl-C."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGTERM, signal.SIGHUP) if in_main_thread else ()
    taken = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def side_by_side(jobs: Iterable[Callable[[], None]], threads: int | None) -> None:
    """Run jobs in threads. An error in one, or Ctrl-C, ends each at its next `heed_stop`."""
    stop = threading.Event()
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
