"""The executor layer's `many` step: a run that waits for many items, and checks them itself."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..run import Run, Step
from .bodies import Body, starter, via_of
from .yieldables import ignore, key_at

Maker = Callable[[Any, bool], Any]
"""Makes an item that gives a result, or fails with it."""


def makers(run: Run, later: list[Callable[[], None]]) -> dict[str, Maker]:
    """What settles each pending item goes into `later`."""

    def pending(result: object, fails: bool) -> Any:
        promise, resolve, reject = run.api.deferred()
        if fails:
            run.api.observe(promise, ignore, ignore)
        later.append(partial(reject if fails else resolve, result))
        return promise

    def promise(result: object, fails: bool) -> Any:
        made = pending(result, fails)
        later.pop()()
        return made

    def generator(result: Any, fails: bool) -> Body:
        yield from ()
        if fails:
            raise result
        return result

    return {
        "pending": pending,
        "promise": promise,
        "thenable": lambda result, fails: SimpleNamespace(then=lambda *ways: ways[fails](result)),
        "thunk": lambda result, fails: lambda done: done(result) if fails else done(None, result),
        "generator": generator,
        "plain": lambda result, _: result,
    }


def keyed(members: list[Any]) -> dict[str, Any]:
    return {key_at(index): member for index, member in enumerate(members)}


def add_one(before: object) -> Callable[[], Body]:
    def body() -> Body:
        return (yield before) + 1

    return body


def start_many(run: Run, step: Step) -> Any:
    """Start the run of a `many` step, and give its promise."""
    shape, size, item = step["shape"], step["size"], step.get("item", "promise")
    rejecting = step.get("rejecting", False)
    count = 1 if shape in ("line", "nest") else size
    failing = range(0 if shape == "sequence" else size - 1, size) if rejecting else ()
    results: list[Any] = [Exception() if i in failing else i for i in range(count)]
    later: list[Callable[[], None]] = []
    make = makers(run, later)[item]
    items = [make(result, i in failing) for i, result in enumerate(results)]

    def start(body: Callable[[], Body]) -> Any:
        return starter(run, via_of(run, step), body)()

    def sequence() -> Body:
        for i, each in enumerate(items):
            try:
                if (yield each) != i or rejecting:
                    return False
            except Exception as error:
                if error is not results[i]:
                    raise
        return True

    def one_yield() -> Body:
        try:
            result = yield yielded
        except Exception as error:
            if error is not results[-1]:
                raise
            return True
        return not rejecting and repr(result) == repr(expected)

    yielded: Any = items
    expected: Any = results
    if shape == "dict":
        yielded, expected = keyed(items), keyed(results)
    elif shape in ("line", "nest"):
        yielded, expected = items[0], size
        for _ in range(size):
            yielded = start(add_one(yielded)) if shape == "line" else add_one(yielded)()
    promise = start(sequence if shape == "sequence" else one_yield)
    for settle in later if shape == "sequence" else reversed(later):
        settle()
    return promise
