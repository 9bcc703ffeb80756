"""co, wrap and async/await."""

from types import SimpleNamespace

import pytest

from promiseref import Fulfilled, Promise, Rejected, Rejection, co, sleep, wrap

DEEP = 20_000


def thenable(value):
    return SimpleNamespace(then=lambda resolve, _: resolve(value))


def generator(value=1):
    return (yield sleep(1, value))


async def coroutine(value=1):
    return await sleep(1, value)


@wrap
def result_of(yieldable):
    """What the generator itself sees at the yield, so that an error that bypasses it shows."""
    try:
        return Fulfilled((yield yieldable))
    except Rejection as rejection:
        return Rejected(rejection.reason)
    except Exception as error:
        return Rejected(error)


def test_a_body_runs_at_once_up_to_its_first_yield(loop):
    log = []

    def body():
        log.append("start")
        log.append((yield Promise.resolve("resumed")))

    co(body)
    log.append("caller")
    loop.run()
    assert log == ["start", "caller", "resumed"]


@pytest.mark.parametrize("function", [generator, coroutine, lambda value: value])
def test_co_takes_a_function_with_arguments_or_its_result(outcome, function):
    assert outcome(co(function, 5)) == Fulfilled(5)
    assert outcome(co(function(5))) == Fulfilled(5)


def test_a_function_that_raises_at_once_rejects(outcome, throw):
    assert outcome(co(throw, Rejection(0))) == Rejected(0)


def test_wrap_keeps_the_name_and_passes_arguments(outcome):
    class Counter:
        @wrap
        def add(self, left, *, right):
            return (yield sleep(1, left + right))

    assert Counter.add.__name__ == "add"
    assert outcome(Counter().add(1, right=2)) == Fulfilled(3)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: sleep(1, 1), 1),
        (lambda: thenable(1), 1),
        (lambda: SimpleNamespace(then=lambda resolve, _: sleep(1, 1).then(resolve)), 1),
        (lambda: SimpleNamespace(then=lambda resolve, _: resolve()), None),
        (generator, 1),
        (coroutine, 1),
        (lambda: generator, 1),
        (lambda: coroutine, 1),
        (lambda: lambda callback: callback(), None),
        (lambda: lambda callback: callback(0, 1), 1),
        (lambda: lambda callback: callback(None, 1, 2), [1, 2]),
        (lambda: lambda callback: (callback(None, 1), callback("ignored")), 1),
        (lambda: [sleep(1, 1), None, [2]], [1, None, [2]]),
        (lambda: {"a": sleep(1, 1), "b": None}, {"a": 1, "b": None}),
    ],
)
def test_each_yieldable_alone_and_in_a_collection(loop, make, expected):
    assert loop.run_until(result_of(make())) == Fulfilled(expected)
    assert loop.run_until(result_of([make()])) == Fulfilled([expected])
    assert loop.run_until(result_of({"key": make()})) == Fulfilled({"key": expected})


def test_each_kind_of_failure_is_thrown_in(loop, throw, falsy_error):
    class BadGetter:
        then = property(lambda _: throw(falsy_error))

    def failing_generator():
        yield sleep(1)
        raise falsy_error

    for make in [
        lambda: Promise.reject(falsy_error),
        lambda: SimpleNamespace(then=lambda _, reject: reject(falsy_error)),
        lambda: SimpleNamespace(then=lambda *_: throw(falsy_error)),
        BadGetter,
        failing_generator,
        lambda: lambda callback: callback(falsy_error),
        lambda: lambda _: throw(falsy_error),
    ]:
        for nest in [lambda it: it, lambda it: [it], lambda it: {"key": it}]:
            assert loop.run_until(result_of(nest(make()))) == Rejected(falsy_error)


def test_a_thunk_fails_with_any_truthy_error(loop):
    assert loop.run_until(result_of(lambda callback: callback("no", 1))) == Rejected("no")


@pytest.mark.parametrize("value", [None, 1, "text", (1,), {1}, SimpleNamespace(then=5)])
def test_a_bad_yield_is_a_type_error_thrown_in(loop, value):
    error = loop.run_until(result_of(value)).reason
    assert isinstance(error, TypeError)
    assert f"cannot wait for {value!r}" in str(error)


def test_members_run_together_and_keep_their_order(loop):
    members = {"slow": sleep(2, "a"), "quick": generator("b"), "list": [generator, coroutine]}
    result = loop.run_until(result_of(members)).value
    assert list(result.items()) == [("slow", "a"), ("quick", "b"), ("list", [1, 1])]
    assert loop.clock.now() == 2
    assert isinstance(members["slow"], Promise)


@pytest.mark.parametrize("nest", [lambda it: it, lambda it: [it], lambda it: {"key": it}])
def test_then_is_read_once(loop, nest):
    reads = []

    class Thenable:
        @property
        def then(self):
            reads.append(self)
            return lambda resolve, _: resolve(1)

    assert loop.run_until(result_of(nest(Thenable()))) == Fulfilled(nest(1))
    assert len(reads) == 1


@pytest.mark.parametrize("late", [False, True])
def test_a_thenables_second_answer_does_not_answer_the_next_yield(loop, outcome, late):
    def answer(resolve, reject):
        resolve("first")
        resolve("second")
        reject("third")

    def then(*callbacks):
        return loop.call_soon(answer, *callbacks) if late else answer(*callbacks)

    def body():
        return [(yield SimpleNamespace(then=then)), (yield sleep(1, "next"))]

    assert outcome(co(body)) == Fulfilled(["first", "next"])


@pytest.mark.parametrize(
    "reason", [None, 0, ValueError(), StopIteration(), GeneratorExit(), Rejection(1)]
)
def test_an_uncaught_reason_comes_out_unchanged_after_finally(outcome, reason):
    log = []

    def yielding():
        try:
            yield Promise.reject(reason)
        finally:
            log.append((yield sleep(1, "yield")))

    async def awaiting():
        try:
            await Promise.reject(reason)
        finally:
            log.append(await sleep(1, "await"))

    assert outcome(co(yielding)).reason is reason
    assert outcome(co(awaiting)).reason is reason
    assert log == ["yield", "await"]


@pytest.mark.parametrize("make", [Promise.resolve, thenable])
def test_many_yields(outcome, make):
    def body():
        total = 0
        for _ in range(DEEP):
            total += yield make(1)
        return total

    assert outcome(co(body)) == Fulfilled(DEEP)


def test_many_bad_yields(outcome):
    def body():
        caught = 0
        for _ in range(DEEP):
            try:
                yield None
            except TypeError:
                caught += 1
        return caught

    assert outcome(co(body)) == Fulfilled(DEEP)


def test_deep_nesting(outcome):
    def nested(levels):
        return 1 + (yield nested(levels - 1)) if levels else 0

    assert outcome(co(nested, DEEP)) == Fulfilled(DEEP)


def test_deep_nesting_of_generator_functions(outcome):
    levels = iter(range(DEEP))

    def nested():
        return 0 if next(levels, None) is None else 1 + (yield nested)

    assert outcome(co(nested)) == Fulfilled(DEEP)
