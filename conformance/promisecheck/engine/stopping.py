"""Makes a request to stop unwind the stack once, so that no child is left and no report lost."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DEFAULTS: dict[signal.Signals, Callable[..., object] | signal.Handlers] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
    signal.SIGHUP: signal.SIG_DFL,
}


@contextmanager
def stoppable() -> Iterator[None]:
    """The first signal raises KeyboardInterrupt. Later ones would break into the cleaning up."""
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            raise KeyboardInterrupt

    ours = DEFAULTS if threading.current_thread() is threading.main_thread() else {}
    taken = [number for number, default in ours.items() if signal.getsignal(number) is default]
    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, DEFAULTS[number])
