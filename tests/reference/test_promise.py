"""A promise's state, handlers, adoption and rejection reports."""

import gc
import weakref
from types import SimpleNamespace

import pytest

from promiseref import Fulfilled, Promise, Rejected, Rejection, UnhandledRejectionError

DEEP = 20_000


def test_executor_runs_at_once_and_handlers_later(loop):
    log = []
    Promise(lambda resolve, _: (log.append("executor"), resolve("handler"))).then(log.append)
    log.append("after")
    loop.run()
    assert log == ["executor", "after", "handler"]


def test_executor_must_be_callable():
    with pytest.raises(TypeError, match="must be callable, not 1"):
        Promise(1)


def test_executor_that_raises_rejects_unless_it_has_resolved(outcome, throw, falsy_error):
    assert outcome(Promise(lambda *_: throw(falsy_error))) == Rejected(falsy_error)
    assert outcome(Promise(lambda *_: throw(Rejection(0)))) == Rejected(0)
    assert outcome(Promise(lambda resolve, _: (resolve(1), throw(falsy_error)))) == Fulfilled(1)


@pytest.mark.parametrize(("first", "expected"), [("resolve", Fulfilled), ("reject", Rejected)])
def test_only_the_first_call_counts(outcome, first, expected):
    resolvers = Promise.with_resolvers()
    getattr(resolvers, first)()
    resolvers.resolve(1)
    resolvers.reject(2)
    assert outcome(resolvers.promise) == expected(None)


def test_resolving_with_a_pending_promise_locks_in(outcome):
    outer, inner = Promise.with_resolvers(), Promise.with_resolvers()
    outer.resolve(inner.promise)
    outer.reject("too late")
    assert outcome(outer.promise) is None
    inner.resolve(1)
    assert outcome(outer.promise) == Fulfilled(1)


def test_resolve_hands_back_a_promise_and_reject_never_unwraps(outcome):
    promise = Promise.resolve()
    assert Promise.resolve(promise) is promise
    assert outcome(Promise.reject(promise)) == Rejected(promise)


def test_handlers_run_once_in_the_order_of_attachment(loop):
    log = []
    promise, resolve, _ = Promise.with_resolvers()
    promise.then(lambda _: (promise.then(lambda _: log.append(4)), log.append(1)))
    promise.then(lambda _: log.append(2))
    resolve()
    promise.then(lambda _: log.append(3))
    loop.run()
    assert log == [1, 2, 3, 4]


def test_what_a_handler_returns_or_raises_decides_the_next_promise(outcome, throw, falsy_error):
    assert outcome(Promise.resolve(1).then(str, pytest.fail)) == Fulfilled("1")
    assert outcome(Promise.reject(1).then(pytest.fail).catch(str)) == Fulfilled("1")
    assert outcome(Promise.resolve(1).then(Promise.reject)) == Rejected(1)
    assert outcome(Promise.resolve(falsy_error).then(throw)) == Rejected(falsy_error)
    assert outcome(Promise.resolve(Rejection(None)).then(throw)) == Rejected(None)


@pytest.mark.parametrize("method", ["then", "catch", "finally_"])
@pytest.mark.parametrize("handler", [None, 5])
def test_an_outcome_passes_a_non_callable_handler(outcome, method, handler):
    assert outcome(getattr(Promise.resolve(1), method)(handler)) == Fulfilled(1)
    assert outcome(getattr(Promise.reject(1), method)(handler)) == Rejected(1)


def test_a_value_that_passes_through_is_resolved_again(outcome):
    value = SimpleNamespace()
    promise = Promise.resolve(value)
    value.then = lambda resolve, _: resolve("adopted")
    assert outcome(promise.then()) == Fulfilled("adopted")


@pytest.mark.parametrize(
    "reason", [None, 0, ValueError(), ValueError, StopIteration(), Rejection(1), SystemExit()]
)
def test_finally_keeps_any_reason(outcome, reason):
    assert outcome(Promise.reject(reason).finally_(lambda: "ignored")).reason is reason


def test_finally_waits_for_its_callback(outcome):
    gate = Promise.with_resolvers()
    promise = Promise.resolve(1).finally_(lambda: gate.promise)
    assert outcome(promise) is None
    gate.resolve(2)
    assert outcome(promise) == Fulfilled(1)


@pytest.mark.parametrize("make", [Promise.resolve, Promise.reject])
def test_a_failure_in_finally_wins(outcome, make):
    assert outcome(make(1).finally_(lambda: Promise.reject(2))) == Rejected(2)


def test_self_resolution_is_a_type_error(loop):
    promise = Promise.resolve().then(lambda _: promise)
    with pytest.raises(TypeError, match="itself"):
        loop.run_until(promise)


def test_a_non_callable_then_makes_a_plain_value(outcome):
    value = SimpleNamespace(then=5)
    assert outcome(Promise.resolve(value)).value is value


def test_only_a_thenables_first_answer_counts(outcome, throw):
    def then(resolve, reject):
        resolve(Promise.resolve(1))
        resolve(2)
        reject(3)
        throw(ValueError())

    assert outcome(Promise.resolve(SimpleNamespace(then=then))) == Fulfilled(1)


def test_a_then_that_raises_rejects(outcome, throw):
    class BadGetter:
        then = property(lambda _: throw(Rejection("getter")))

    bad_method = SimpleNamespace(then=lambda *_: throw(Rejection("method")))
    assert outcome(Promise.resolve(BadGetter())) == Rejected("getter")
    assert outcome(Promise.resolve(bad_method)) == Rejected("method")


def test_repr_shows_the_state():
    assert repr(Promise.with_resolvers().promise) == "<Promise pending>"
    assert repr(Promise.resolve("a")) == "<Promise fulfilled: 'a'>"
    assert repr(Promise.reject(0)) == "<Promise rejected: 0>"


def test_a_long_chain(outcome):
    promise, resolve, _ = Promise.with_resolvers()
    for _ in range(DEEP):
        promise = promise.then(lambda number: number + 1)
    resolve(0)
    assert outcome(promise) == Fulfilled(DEEP)


@pytest.mark.parametrize(
    "nest",
    [
        lambda inner: SimpleNamespace(then=lambda resolve, _: resolve(inner)),
        lambda inner: Promise(lambda resolve, _: resolve(inner)),
    ],
)
def test_deep_adoption(outcome, nest):
    value = "core"
    for _ in range(DEEP):
        value = nest(value)
    assert outcome(Promise.resolve(value)) == Fulfilled("core")


def test_a_long_pending_chain_is_freed():
    head = tail = Promise.with_resolvers().promise
    for _ in range(DEEP):
        tail = tail.then()
    last = weakref.ref(tail)
    del tail, head
    gc.collect()
    assert last() is None


def test_a_settled_promise_lets_go_of_its_handlers(loop):
    promise, resolve, _ = Promise.with_resolvers()
    derived = weakref.ref(promise.then())
    resolve()
    loop.run()
    gc.collect()
    assert derived() is None


@pytest.fixture
def reports(loop):
    reports = []
    loop.on_unhandled_rejection = lambda promise, reason: reports.append((promise, reason))
    loop.on_rejection_handled = lambda promise: reports.append((promise, "handled"))
    return reports


def test_each_unhandled_end_is_reported_once_in_rejection_order(loop, reports):
    source = Promise.reject(1)
    slow, quick = source.finally_(list), source.then()
    first = Promise.reject(2)
    loop.run()
    loop.run()
    assert reports == [(first, 2), (quick, 1), (slow, 1)]


def test_a_handler_attached_in_any_job_is_in_time(loop, reports):
    promise = Promise.reject(1)
    Promise.resolve().then().then(lambda _: promise.catch(str))
    loop.run()
    assert reports == []


def test_a_handler_attached_in_the_next_callback_is_late(loop, reports):
    promise, _, reject = Promise.with_resolvers()
    loop.call_soon(reject, 1)
    loop.call_soon(promise.catch, str)
    loop.call_soon(promise.catch, str)
    loop.run()
    assert reports == [(promise, 1), (promise, "handled")]


def test_jobs_queued_by_a_hook_run_before_the_next_report(loop):
    reasons = []
    Promise.reject(1)
    second = Promise.reject(2)

    def hook(_, reason):
        reasons.append(reason)
        Promise.resolve().then(lambda _: second.catch(str))

    loop.on_unhandled_rejection = hook
    loop.run()
    assert reasons == [1]


def test_by_default_each_unhandled_rejection_stops_the_loop(loop, outcome, falsy_error):
    promise = Promise.reject(falsy_error)
    Promise.reject("second")
    with pytest.raises(UnhandledRejectionError) as caught:
        loop.run()
    assert caught.value.reason is caught.value.__cause__ is falsy_error
    with pytest.raises(UnhandledRejectionError, match="'second'"):
        loop.run()
    assert outcome(promise) == Rejected(falsy_error)
