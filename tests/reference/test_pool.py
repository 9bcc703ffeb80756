"""The thread pool. Work waits at gates, and a timeout serves only to end a hang."""

import threading

import pytest

import promiseref
from promiseref import Fulfilled, Pool, Rejected, Rejection, sleep

HANG = 30


def test_work_runs_off_the_loop_thread_and_completes_on_it(loop):
    with Pool() as pool:
        promise = pool.submit(threading.current_thread)
        worker, completer = loop.run_until(promise.then(lambda t: (t, threading.current_thread())))
    assert worker is not completer is threading.current_thread()
    assert not worker.is_alive()


@pytest.mark.parametrize(("arguments", "size"), [((), 4), ((1,), 1), ((2,), 2)])
def test_the_bound_is_reached_and_never_exceeded(loop, arguments, size):
    everyone = threading.Barrier(size, timeout=HANG)
    before = set(threading.enumerate())
    with Pool(*arguments) as pool:
        promises = [pool.submit(everyone.wait) for _ in range(3 * size)]
        assert len(set(threading.enumerate()) - before) == size
        assert len(loop.run_until(promiseref.all(promises))) == 3 * size


def test_work_starts_first_in_first_out():
    started = []
    gate = threading.Event()
    with Pool(1) as pool:
        pool.submit(gate.wait, HANG)
        for number in range(20):
            pool.submit(started.append, number)
        gate.set()
    assert started == list(range(20))


def test_the_loop_stays_live_while_every_worker_is_blocked(outcome):
    gate = threading.Event()
    with Pool(2) as pool:
        promises = [pool.submit(gate.wait, HANG) for _ in range(3)]
        sleep(1).then(lambda _: gate.set())
        assert outcome(promiseref.all(promises)) == Fulfilled([True, True, True])


def test_any_exception_rejects_and_the_worker_goes_on(outcome, throw, falsy_error):
    with Pool(1) as pool:
        for error in [falsy_error, SystemExit(), KeyboardInterrupt(), StopIteration()]:
            assert outcome(pool.submit(throw, error)) == Rejected(error)
        assert outcome(pool.submit(throw, Rejection(0))) == Rejected(0)
        assert outcome(pool.submit(divmod, 7, 2)) == Fulfilled((3, 1))


def test_shutdown_loses_no_result_and_refuses_more_work(outcome):
    pool = Pool(2)
    promises = [pool.submit(str, number) for number in range(5)]
    worker = pool.submit(threading.current_thread)
    pool.shutdown()
    pool.shutdown()
    with pytest.raises(RuntimeError, match="shut down"):
        pool.submit(str)
    assert outcome(promiseref.all(promises)) == Fulfilled(list("01234"))
    assert not outcome(worker).value.is_alive()


def test_an_error_leaves_the_block_without_waiting(outcome, throw):
    gate = threading.Event()
    pool = Pool(1)
    promises = [pool.submit(gate.wait, HANG) for _ in range(2)]
    with pytest.raises(KeyError), pool:
        throw(KeyError())
    gate.set()
    assert outcome(promiseref.all(promises)) == Fulfilled([True, True])


@pytest.mark.parametrize("size", [0, -1, 2.5, "4"])
def test_a_bad_size_is_an_error(size):
    with pytest.raises(ValueError, match="whole number"):
        Pool(size)


def test_keywords_go_to_the_function(loop):
    with Pool() as pool:
        assert loop.run_until(pool.submit(dict, function=1, self=2)) == {"function": 1, "self": 2}
