"""The loop's turns, clocks, errors and threads."""

import math
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue

import pytest

from promiseref import (
    Loop,
    NeverSettlesError,
    Promise,
    RealClock,
    Rejection,
    VirtualClock,
    current_loop,
    sleep,
)


def on_another_thread(function):
    with ThreadPoolExecutor(1) as threads:
        return threads.submit(function).result()


@pytest.mark.parametrize("how", ["call_soon", "call_from_thread", "call_later"])
def test_callbacks_keep_their_order_and_jobs_run_after_each(loop, how):
    log = []

    def callback(name):
        Promise.resolve(f"job {name}").then().then(log.append)
        log.append(name)

    delay = [1] if how == "call_later" else []
    for name in "ab":
        getattr(loop, how)(*delay, callback, name)
    Promise.resolve("first").then(log.append)
    loop.run()
    assert log == ["first", "a", "job a", "b", "job b"]


def test_a_turn_runs_immediates_then_calls_from_threads_then_timers(loop):
    log = []
    loop.call_later(0, log.append, "timer")
    loop.call_from_thread(log.append, "thread")
    loop.call_soon(loop.call_soon, log.append, "next turn")
    loop.call_soon(log.append, "immediate")
    loop.run()
    assert log == ["immediate", "thread", "timer", "next turn"]


def test_timers_fire_at_their_deadlines(loop):
    log = []
    for name, delay in [("a", 3), ("b", 0.5), ("c", 0), ("d", -1), ("e", 3)]:
        loop.call_later(delay, lambda name: log.append((name, loop.clock.now())), name)
    loop.run()
    assert log == [("c", 0), ("d", 0), ("b", 0.5), ("a", 3), ("e", 3)]


@pytest.mark.parametrize("delay", [math.nan, math.inf])
def test_a_delay_must_be_finite(loop, delay):
    with pytest.raises(ValueError, match="finite"):
        loop.call_later(delay, pytest.fail)
    loop.run()


@pytest.mark.parametrize("how", ["call_soon", "call_from_thread"])
def test_virtual_time_stands_still_while_there_is_work(loop, how):
    times = []
    sleep(5)
    getattr(loop, how)(lambda: times.append(loop.clock.now()))
    loop.run()
    assert times == [0]


def test_a_callback_can_cancel_a_sibling_that_is_due(loop):
    loop.call_soon(lambda: immediate.cancel())
    immediate = loop.call_soon(pytest.fail)
    sleep(1).then(lambda _: timer.cancel())
    timer = loop.call_later(1, pytest.fail)
    assert loop.run_until(sleep(2, "done")) == "done"


def test_cancelling_twice_or_too_late_is_harmless(loop):
    log = []
    handle = loop.call_soon(log.append, 1)
    loop.run()
    handle.cancel()
    handle.cancel()
    assert log == [1]


def test_the_loop_does_not_wait_for_a_cancelled_timer(loop):
    deadlines = []
    jump = loop.clock.approach
    loop.clock.approach = lambda deadline: (deadlines.append(deadline), jump(deadline))[1]
    for delay in [1, 2, 4]:
        loop.call_later(delay, pytest.fail).cancel()
    sleep(3)
    loop.run()
    assert deadlines == [3]


def test_run_until_leaves_later_work_for_the_next_run(loop):
    log = []
    promise = sleep(1, "value")
    loop.call_later(1, log.append, "later")
    assert loop.run_until(promise) == "value"
    assert log == []
    loop.run()
    assert log == ["later"]


def test_run_until_raises_the_reason(loop, falsy_error):
    sleep(1)
    with pytest.raises(type(falsy_error)):
        loop.run_until(Promise.reject(falsy_error))
    with pytest.raises(Rejection) as caught:
        loop.run_until(Promise.reject(None))
    assert caught.value.reason is None
    assert loop.clock.now() == 0


def test_run_until_says_when_a_promise_can_never_settle(loop):
    with pytest.raises(NeverSettlesError, match="can never settle"):
        loop.run_until(Promise.with_resolvers().promise)


def test_run_until_needs_a_promise(loop):
    with pytest.raises(TypeError, match=r"co\(\)"):
        loop.run_until(number for number in [1])


def test_by_default_an_error_stops_the_loop_and_loses_no_work(loop, throw):
    log = []
    loop.call_soon(throw, KeyError())
    loop.call_soon(log.append, "sibling")
    with pytest.raises(KeyError):
        loop.run()
    loop.run()
    assert log == ["sibling"]


def test_an_error_hook_isolates_errors(loop, throw, falsy_error):
    log = []
    loop.on_error = log.append
    loop.call_soon(lambda: (Promise.resolve("job").then(log.append), throw(falsy_error)))
    loop.call_soon(log.append, "sibling")
    loop.run()
    assert log == [falsy_error, "job", "sibling"]


def test_an_interrupt_is_neither_an_error_nor_a_rejection(loop, throw):
    loop.on_error = pytest.fail
    loop.call_soon(throw, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        loop.run()
    Promise.resolve(KeyboardInterrupt()).then(throw).catch(pytest.fail)
    with pytest.raises(KeyboardInterrupt):
        loop.run()


def test_the_loop_cannot_be_run_from_inside(loop):
    loop.call_soon(loop.run)
    with pytest.raises(RuntimeError, match="already running"):
        loop.run()


def test_only_the_current_loop_can_be_run(loop):
    with pytest.raises(RuntimeError, match="current loop"):
        on_another_thread(loop.run)
    promise = Promise.reject("still unhandled")
    with pytest.raises(RuntimeError, match="current loop"):
        Loop().run_until(promise)
    reported = []
    loop.on_unhandled_rejection = lambda promise, _: reported.append(promise)
    loop.run()
    assert reported == [promise]


def test_a_with_block_has_its_own_jobs(loop):
    log = []
    Promise.resolve("outer").then(log.append)
    with Loop() as inner:
        assert current_loop() is inner
        Promise.resolve("inner").then(log.append)
        inner.run()
    assert log == ["inner"]
    loop.run()
    assert log == ["inner", "outer"]


def test_each_thread_gets_a_loop_of_its_own_on_first_use(loop):
    log = []

    def use_a_loop():
        Promise.resolve("there").then(log.append)
        current_loop().run()
        return current_loop(), current_loop()

    Promise.resolve("here").then(log.append)
    first, second = on_another_thread(use_a_loop)
    assert first is second is not loop
    assert isinstance(first.clock, RealClock)
    assert log == ["there"]


def test_keep_alive_waits_for_another_thread(loop):
    log = []
    alive = loop.keep_alive()

    def finish():
        log.append(threading.current_thread())
        alive.cancel()

    loop.call_soon(threading.Thread(target=loop.call_from_thread, args=(finish,)).start)
    loop.run()
    assert log == [threading.current_thread()]


def test_an_idle_loop_blocks_once_and_a_thread_wakes_it():
    waits = []

    class StoppedClock(VirtualClock):
        def approach(self, deadline):
            waits.append(deadline)
            threading.Thread(target=loop.call_from_thread, args=(timer.cancel,)).start()

    with Loop(StoppedClock()) as loop:
        timer = loop.call_later(60, pytest.fail)
        loop.run()
    assert waits == [60]


@pytest.mark.parametrize(("delay", "wait"), [(4.5, 2.5), (1, 0), (1e300, 3600)])
def test_the_loop_blocks_until_the_deadline(monkeypatch, delay, wait):
    waits = []

    class Inbox(SimpleQueue):
        def get(self, timeout):
            waits.append(timeout)
            return timer.cancel

    monkeypatch.setattr("promiseref.loop.SimpleQueue", Inbox)
    with Loop(RealClock()) as loop:
        loop.clock.now = lambda: 10
        timer = loop.call_later(delay, pytest.fail)
        loop.clock.now = lambda: 12
        loop.run()
    assert waits == [wait]


BLOCKED_PROGRAM = """
import signal, threading
from promiseref import Pool, current_loop

def block():
    print("blocked", flush=True)
    threading.Event().wait()

signal.signal(signal.SIGINT, signal.default_int_handler)
with Pool() as pool:
    current_loop().run_until(pool.submit(block))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_program_whose_loop_and_pool_are_blocked():
    command = [sys.executable, "-c", BLOCKED_PROGRAM]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout.readline() == b"blocked\n"
        # CPython can miss a signal that comes just as it starts to wait for a lock.
        for _ in range(2):
            child.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                child.wait(10)
        child.kill()
    assert child.returncode == -signal.SIGINT
