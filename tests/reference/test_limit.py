"""parallel, gather, thread and limiter."""

import math
from functools import partial
from types import SimpleNamespace

import pytest

from promiseref import (
    Fulfilled,
    Outcome,
    Promise,
    Rejected,
    Rejection,
    co,
    gather,
    limiter,
    parallel,
    sleep,
    thread,
)


@pytest.fixture
def starts():
    return []


@pytest.fixture
def task(loop, starts):
    """Make a task that notes when it starts, and later gives its duration or fails with it."""

    def run(duration, fails=False):
        starts.append(loop.clock.now())
        return sleep(duration, duration).then(Promise.reject if fails else None)

    return partial(partial, run)


def test_each_completion_starts_the_next_task(loop, task, starts):
    durations = [50, 10, 30, 10, 40, 20, 10, 30, 10]
    promise = parallel(map(task, durations), 3)
    assert starts == [0, 0, 0]
    assert loop.run_until(promise) == durations
    assert starts == [0, 0, 0, 10, 20, 30, 50, 50, 60]
    assert loop.clock.now() == 80


@pytest.mark.parametrize("run", [parallel, gather])
@pytest.mark.parametrize(
    ("limit", "expected"),
    [([], 5), ([None], 5), ([0], 5), ([math.nan], 5), ([1], 1), ([2.0], 2), ([math.inf], 8)],
)
def test_how_many_start_at_once(task, starts, run, limit, expected):
    run([task(1)] * 8, *limit)
    assert len(starts) == expected


@pytest.mark.parametrize("run", [parallel, gather, lambda _, n: limiter(n)])
@pytest.mark.parametrize("limit", [-1, 0.5, 2.5, -math.inf, "3", ""])
def test_a_bad_limit_is_an_error(run, limit):
    with pytest.raises(ValueError, match="whole number"):
        run([pytest.fail], limit)


@pytest.mark.parametrize("limit", [0, None, math.nan])
def test_a_limiter_has_no_default(limit):
    with pytest.raises(ValueError, match="whole number"):
        limiter(limit)


@pytest.mark.parametrize("run", [parallel, gather])
def test_no_tasks(outcome, run):
    assert outcome(run([])) == Fulfilled([])


def test_every_kind_of_task(outcome):
    def generator():
        return (yield sleep(1, 4))

    async def coroutine():
        return await sleep(1, 5)

    thenable = SimpleNamespace(then=lambda resolve, _: resolve(3))
    tasks = [lambda: 1, lambda: sleep(1, 2), lambda: thenable, generator, coroutine, lambda: str]
    assert outcome(parallel(tasks, 2)) == Fulfilled([1, 2, 3, 4, 5, str])


def test_a_promise_is_not_a_task(outcome):
    assert isinstance(outcome(parallel([sleep(1)])).reason, TypeError)


def test_a_failure_rejects_at_once_and_the_rest_run_within_the_limit(loop, task, starts):
    tasks = [task(10), task(1, fails=True), task(2, fails=True), task(20), task(1)]
    assert loop.run_until(parallel(tasks, 2).catch(Rejected)) == Rejected(1)
    assert loop.clock.now() == 1
    loop.run()
    assert starts == [0, 0, 1, 3, 10]


def test_the_first_failure_of_a_turn_wins(outcome, throw):
    tasks = [lambda: Promise.reject("first"), lambda: throw(Rejection("second"))]
    assert outcome(parallel(tasks)) == Rejected("first")


def test_gather_records_every_error_in_its_place(outcome, task, throw, falsy_error):
    tasks = [task(2), task(0, fails=True), lambda: throw(falsy_error), lambda: None]
    assert outcome(gather([*tasks, lambda: throw(Rejection(None))], 2)).value == [
        Outcome(is_error=False, value=2),
        Outcome(is_error=True, error=0),
        Outcome(is_error=True, error=falsy_error),
        Outcome(is_error=False, value=None),
        Outcome(is_error=True, error=None),
    ]


def test_a_limiter_keeps_its_slots_after_failures_and_draining(outcome, task, starts, throw):
    limit = limiter(2)
    assert outcome(limit(lambda: throw(Rejection(1)))) == Rejected(1)
    assert outcome(limit(task(1, fails=True))) == Rejected(1)
    promises = [limit(task(duration)) for duration in [1, 2, 3]]
    assert outcome(promises[-1]) == Fulfilled(3)
    assert starts == [0, 1, 1, 2]


def test_a_task_added_by_a_task_waits_its_turn(loop):
    log = []
    limit = limiter(1)

    def add(name):
        limit(lambda: log.append(f"added by {name}"))
        log.append(name)

    limit(lambda: add("a"))
    limit(lambda: add("b"))
    limit(lambda: log.append("c"))
    loop.run()
    assert log == ["a", "added by a", "b", "c", "added by b"]


def test_many_tasks_that_finish_at_once(outcome):
    tasks = (partial(int, number) for number in range(100_000))
    assert outcome(parallel(tasks, 3)) == Fulfilled(list(range(100_000)))


def test_thread_runs_copies_side_by_side(loop):
    def worker():
        return (yield sleep(1, "done"))

    def body():
        return (yield thread(worker, 3))

    assert loop.run_until(co(body)) == ["done"] * 3
    assert loop.clock.now() == 1
    assert thread(worker, 0) == []


@pytest.mark.parametrize("count", [-1, 2.5])
def test_a_bad_thread_count_is_an_error(count):
    with pytest.raises(ValueError, match="whole number"):
        thread(list, count)
