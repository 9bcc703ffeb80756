"""Makes a request to stop unwind the stack once, so that no child is left and no report lost."""

import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

DEFAULTS: dict[signal.Signals, Callable[..., object] | signal.Handlers] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
    signal.SIGHUP: signal.SIG_DFL,
}


class Closing(ABC):
    """It has children, which leaving a `with` block ends."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...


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
