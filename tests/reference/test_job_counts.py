"""How many jobs each operation takes, against counts measured on V8 and on co 4.6.0.

Synchronous code has depth 0, and a job queued at depth k has depth k + 1.
"""

from types import SimpleNamespace

import pytest

import promiseref
from promiseref import Promise, co, wrap


def value():
    return 1


def fulfilled():
    return Promise.resolve(1)


def rejected():
    return Promise.reject(1)


def thenable(answer=1):
    return SimpleNamespace(then=lambda resolve, _: resolve(answer))


def fail(*_):
    raise ValueError


class BadGetter:
    then = property(fail)


@pytest.fixture
def depth():
    """A chain that is first in the queue at every depth, and so can tell the current one."""
    ticks = []
    chain = Promise.resolve()
    for _ in range(10):
        chain = chain.then(ticks.append)
    return lambda: len(ticks)


@pytest.fixture
def count(loop, depth):
    def count(promise):
        return loop.run_until(promise.then(lambda _: depth(), lambda _: depth()))

    return count


def from_executor(make):
    return Promise(lambda resolve, _: resolve(make()))


def from_then(make):
    return fulfilled().then(lambda _: make())


def from_finally(make):
    return fulfilled().finally_(make)


def from_finally_after_rejection(make):
    return rejected().finally_(make)


@wrap
async def from_async_function(make):
    return make()


@wrap
def from_generator(make):
    yield from ()
    return make()


@wrap
def from_plain_function(make):
    return make()


@pytest.mark.parametrize(
    ("operation", "make", "expected"),
    [
        (operation, make, expected)
        for operation, row in [
            (from_executor, [1, 2, 3, 3, 1]),
            (from_then, [2, 3, 4, 4, 2]),
            (from_finally, [4, 5, 4, 4, 2]),
            (from_finally_after_rejection, [4, 5, 4, 4, 2]),
            (from_async_function, [1, 2, 3, 3, 1]),
            (from_generator, [1, 2, 3, 3, 1]),
            (from_plain_function, [1, 2, 3, 3, 1]),
        ]
        for make, expected in zip([value, thenable, fulfilled, rejected, fail], row, strict=True)
    ],
)
def test_returning(count, operation, make, expected):
    assert count(operation(make)) == expected


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (value, 1),
        (thenable, 2),
        (fulfilled, 1),
        (rejected, 1),
        (lambda: thenable(thenable()), 3),
        (lambda: thenable(fulfilled()), 4),
        (lambda: SimpleNamespace(then=fail), 2),
        (BadGetter, 1),
    ],
)
def test_resolve(count, make, expected):
    assert count(Promise.resolve(make())) == expected


def test_self_resolution(count):
    promise, resolve, _ = Promise.with_resolvers()
    resolve(promise)
    assert count(promise) == 1


@pytest.mark.parametrize("make", [fulfilled, rejected])
@pytest.mark.parametrize("method", ["then", "catch", "finally_"])
def test_no_handler(count, make, method):
    assert count(getattr(make(), method)("not callable")) == 2


def test_then_is_read_at_once_and_called_in_a_job(loop, depth):
    seen = []

    class Thenable:
        @property
        def then(self):
            seen.append(("read", depth()))
            return lambda *_: seen.append(("called", depth()))

    Promise.resolve(Thenable())
    loop.run()
    assert seen == [("read", 0), ("called", 1)]


@pytest.mark.parametrize("name", ["all", "all_settled", "any", "race"])
@pytest.mark.parametrize(
    ("make", "expected"), [(value, 2), (thenable, 3), (fulfilled, 2), (rejected, 2)]
)
def test_combinator(count, name, make, expected):
    assert count(getattr(promiseref, name)([make()])) == expected


@pytest.mark.parametrize("name", ["all", "all_settled", "any", "race"])
def test_combinator_of_a_bad_iterable(count, name):
    assert count(getattr(promiseref, name)(None)) == 1


@pytest.mark.parametrize("name", ["all", "all_settled", "any"])
def test_combinator_of_nothing(count, name):
    assert count(getattr(promiseref, name)([])) == 1


@pytest.mark.parametrize(("make", "expected"), [(value, 1), (thenable, 2), (fulfilled, 1)])
def test_await(loop, depth, make, expected):
    async def body():
        await Promise.resolve(make())
        return depth()

    assert loop.run_until(co(body)) == expected


def test_return_await(count):
    async def body():
        return await fulfilled()

    assert count(co(body)) == 2


def yields(times):
    for _ in range(times):
        yield fulfilled()


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (fulfilled, 1),
        (thenable, 0),
        (lambda: lambda callback: callback(None, 1), 1),
        (lambda: yields(0), 1),
        (lambda: yields(2), 3),
        (lambda: lambda: (yield fulfilled()), 2),
        (lambda: [fulfilled(), 1], 2),
        (lambda: [1], 2),
        (list, 1),
        (lambda: [[fulfilled()]], 3),
        (lambda: [thenable()], 3),
        (lambda: {"key": fulfilled()}, 4),
        (lambda: {"key": 1}, 2),
        (dict, 2),
    ],
)
def test_yield(loop, depth, make, expected):
    def body():
        yield make()
        return depth()

    assert loop.run_until(co(body)) == expected


def test_bad_yield(loop, depth):
    def body():
        with pytest.raises(TypeError):
            yield 1
        return depth()

    assert loop.run_until(co(body)) == 0
