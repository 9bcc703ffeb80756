"""all, all_settled, any and race."""

import pytest

import promiseref
from promiseref import AggregateError, Fulfilled, Promise, Rejected, Rejection, sleep

NAMES = ["all", "all_settled", "any", "race"]


def fail_after(delay, reason):
    return sleep(delay, reason).then(Promise.reject)


def test_all_keeps_input_order(outcome):
    twice = sleep(2, "a")
    inputs = iter([twice, sleep(1, "b"), None, twice])
    assert outcome(promiseref.all(inputs)) == Fulfilled(["a", "b", None, "a"])


def test_all_rejects_with_the_first_reason_without_waiting(outcome):
    pending = Promise.with_resolvers().promise
    assert outcome(promiseref.all([pending, fail_after(2, "a"), fail_after(1, 0)])) == Rejected(0)


def test_all_settled_records_each_outcome_in_its_place(outcome):
    promise = promiseref.all_settled([fail_after(2, None), sleep(1, "b"), 3])
    assert outcome(promise) == Fulfilled([Rejected(None), Fulfilled("b"), Fulfilled(3)])


def test_any_takes_the_first_value(outcome):
    promise = promiseref.any([fail_after(1, "a"), sleep(3, "b"), sleep(2, "c")])
    assert outcome(promise) == Fulfilled("c")


def test_any_lists_the_reasons_in_input_order(outcome):
    error = outcome(promiseref.any([fail_after(2, "a"), fail_after(1, None)])).reason
    assert isinstance(error, AggregateError)
    assert error.errors == ["a", None]


def test_race_takes_the_first_outcome(outcome):
    assert outcome(promiseref.race([fail_after(2, "a"), sleep(1, "b")])) == Fulfilled("b")
    assert outcome(promiseref.race([sleep(2, "a"), fail_after(1, "b")])) == Rejected("b")
    assert outcome(promiseref.race([Promise.resolve("a"), "b"])) == Fulfilled("a")


def test_empty_input(outcome):
    assert outcome(promiseref.all([])) == Fulfilled([])
    assert outcome(promiseref.all_settled([])) == Fulfilled([])
    assert outcome(promiseref.any([])).reason.errors == []
    assert outcome(promiseref.race([])) is None


@pytest.mark.parametrize("name", NAMES)
def test_an_iterable_that_raises_gives_a_rejection(outcome, name):
    def inputs():
        yield 1
        yield Promise.reject("counts as handled")
        raise Rejection("broken")

    assert outcome(getattr(promiseref, name)(inputs())) == Rejected("broken")


def test_wide_input(outcome):
    assert outcome(promiseref.all(range(20_000))) == Fulfilled(list(range(20_000)))
