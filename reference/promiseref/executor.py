"""The executor: it resumes a generator or coroutine as each thing that it yields settles.

Awaiting a promise yields that promise, so `async def` needs nothing of its own here: async/await
is a promise, a generator and this executor.
"""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Generator
from contextvars import copy_context
from functools import partial, wraps
from inspect import iscoroutinefunction, isgeneratorfunction
from typing import Any, NamedTuple, ParamSpec

from . import combinators
from .errors import as_exception, as_reason
from .jobs import current
from .promise import BODIES, Executor, Promise, Settle, call_executor

P = ParamSpec("P")
# One resumption of a body, that is, of a generator or coroutine. It returns the step that is to
# follow at once, or None if the body now waits or has ended.
_Step = Callable[[], "_Step | None"]


def co(source: object, /, *args: object) -> Promise[Any]:
    """Run a generator or coroutine, at once up to its first wait, and promise its result.

    A function is first called with `args`. Anything else just resolves the promise.
    """
    try:
        body = source(*args) if callable(source) else source
    except Exception as error:
        return Promise.reject(as_reason(error))
    if not isinstance(body, BODIES):
        return Promise(lambda resolve, _: resolve(body))
    run = _Run(body)
    task, current.task = current.task, None  # The body is no part of a task that starts it.
    try:
        _take(run.start)
    finally:
        current.task = task
    return run.promise


def wrap(function: Callable[P, object]) -> Callable[P, Promise[Any]]:
    """Turn a generator function or `async def` into a function that starts it with `co`."""

    @wraps(function)
    def start(*args: P.args, **kwargs: P.kwargs) -> Promise[Any]:
        return co(partial(function, *args, **kwargs))

    return start


def _take(step: _Step | None) -> None:
    """Take a step and those that follow it at once, in a loop, which keeps the stack flat."""
    while step is not None:
        step = step()


class _Run:
    """A body in progress, with its own context variables and the promise for its result."""

    def __init__(self, body: Generator[Any, Any, Any] | Coroutine[Any, Any, Any]) -> None:
        self._body, self._context = body, copy_context()
        self.promise, self._resolve, self._reject = Promise.with_resolvers()

    def start(self) -> _Step | None:
        if getattr(self._body, "cr_await", None) is None:
            return self._context.run(self._resume, True, None)
        self._reject(RuntimeError("the coroutine is running already; share its promise from co"))
        return None

    def send(self, value: object) -> None:
        _take(self._context.run(self._resume, True, value))

    def throw(self, reason: object) -> None:
        _take(self._context.run(self._resume, False, reason))

    def _step(self, fulfilled: bool, result: object) -> _Step:
        return partial(self._context.run, self._resume, fulfilled, result)

    def _resume(self, fulfilled: bool, result: object) -> _Step | None:
        """Send a value or throw a reason in, and run the body to its next yield."""
        try:
            if fulfilled:
                yielded = self._body.send(result)
            else:
                yielded = self._body.throw(as_exception(result))
        except StopIteration as stop:
            self._resolve(stop.value)
            return None
        except Exception as error:
            self._reject(as_reason(error))
            return None
        try:
            return self._wait_for(yielded)
        except Exception as error:
            return self._step(False, as_reason(error))

    def _wait_for(self, yielded: Any) -> _Step | None:
        if isinstance(yielded, Promise):
            yielded.then(self.send, self.throw)
            return None
        if _is_body_function(yielded):
            yielded = yielded()
        if isinstance(yielded, BODIES):
            # Started as the next step, and not by `co`, so that any depth of nesting fits.
            child = _Run(yielded)
            child.promise.then(self.send, self.throw)
            return child.start
        thenable = _to_thenable(yielded)
        if thenable is None:
            raise TypeError(
                f"cannot wait for {yielded!r}: yield a promise, thenable, thunk, generator, "
                "coroutine, list or dict"
            )
        return self._ask(thenable)

    def _ask(self, thenable: Promise[Any] | _Foreign) -> _Step | None:
        """Resume with a thenable's first answer. As in co, and unlike `await`, it costs no job."""
        first: _Step | None = None
        asking = True

        def answer(fulfilled: bool, result: object = None) -> None:
            nonlocal first
            if first is None:
                first = self._step(fulfilled, result)
                if not asking:
                    _take(first)

        call_executor(thenable.then, partial(answer, True), partial(answer, False))
        asking = False
        return first


class _Foreign(NamedTuple):
    """Stands in for a thenable whose `then` has been read, which must happen only once."""

    then: Executor


def _to_thenable(value: Any) -> Promise[Any] | _Foreign | None:
    """Start a yieldable and return what to wait for, or None if `value` is not one."""
    if isinstance(value, Promise):
        return value
    try:
        then = getattr(value, "then", None)
    except Exception as error:
        return Promise.reject(as_reason(error))
    if callable(then):
        return _Foreign(then)
    if isinstance(value, BODIES) or _is_body_function(value):
        return co(value)
    if callable(value):
        return _from_thunk(value)
    if isinstance(value, list):
        return combinators.all([_to_thenable(member) or member for member in value])
    if isinstance(value, dict):
        return _from_dict(value)
    return None


def _is_body_function(value: object) -> bool:
    return isgeneratorfunction(value) or iscoroutinefunction(value)


def _from_thunk(thunk: Callable[[Callable[..., None]], object]) -> Promise[Any]:
    """Call `thunk(callback)`, where the callback takes an error and then any results."""

    def executor(resolve: Settle, reject: Settle) -> object:
        def callback(error: object = None, *results: object) -> None:
            # A falsy error means success, but an exception is an error even if it is falsy.
            if isinstance(error, BaseException) or error:
                reject(error)
            elif len(results) > 1:
                resolve(list(results))
            else:
                resolve(*results)

        return thunk(callback)

    return Promise(executor)


def _from_dict(members: dict[object, object]) -> Promise[Any]:
    results = dict(members)  # Fixes the order of the keys, whichever member finishes first.
    waits = []
    for key, member in results.items():
        thenable = _to_thenable(member)
        if thenable is not None:
            waits.append(Promise.resolve(thenable).then(partial(results.__setitem__, key)))
    return combinators.all(waits).then(lambda _: results)
