"""promiseref."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import promiseref
from promiseref.errors import as_exception

Promise = promiseref.Promise
deferred = Promise.with_resolvers
all = promiseref.all
all_settled = promiseref.all_settled
any = promiseref.any
race = promiseref.race
co = promiseref.co
wrap = promiseref.wrap
run_coroutine = promiseref.co
parallel = promiseref.parallel
gather = promiseref.gather
limiter = promiseref.limiter
traits = {"default_limit": 5}
exception_for = as_exception


@contextmanager
def running(observer: Any) -> Iterator[Callable[[], None]]:
    with promiseref.Loop(promiseref.VirtualClock()) as loop:
        loop.on_unhandled_rejection = lambda promise, reason: observer.unhandled(reason)
        loop.on_rejection_handled = lambda promise: observer.handled_late()
        loop.on_error = observer.uncaught
        yield loop.run
