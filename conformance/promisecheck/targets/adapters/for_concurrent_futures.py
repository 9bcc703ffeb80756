"""concurrent.futures. Its `wait` blocks, so it has no combinator."""

import concurrent.futures
import logging

from .futures import FUTURE_TRAITS, cancel, observe
from .hints import Action, Callback, Deferred, Future, Traits

logging.getLogger("concurrent.futures").disabled = True  # It logs what a callback raises.

traits: Traits = {**FUTURE_TRAITS, "dispatch": "inline", "reentrant_handler": "nested"}


def deferred() -> Deferred:
    future: Future = concurrent.futures.Future()
    return future, future.set_result, future.set_exception


class Pool:
    cancel = staticmethod(cancel)

    def __init__(self, size: int) -> None:
        self.executor = concurrent.futures.ThreadPoolExecutor(size)
        self.close = self.executor.shutdown

    def submit(self, work: Action, on_value: Callback, on_error: Callback) -> Future:
        future = self.executor.submit(work)
        observe(future, on_value, on_error)
        return future

    def shutdown(self) -> None:
        self.executor.shutdown(wait=False)


pool = Pool
