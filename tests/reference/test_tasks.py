"""Tasks, cancel scopes, shields and timeouts."""

from contextlib import suppress
from contextvars import ContextVar

import pytest

from promiseref import (
    Cancelled,
    CancelScope,
    Fulfilled,
    Promise,
    Rejected,
    Rejection,
    UnhandledRejectionError,
    checkpoint,
    co,
    current_task,
    shield,
    sleep,
    spawn,
    timeout,
)


def test_a_task_starts_later_with_its_starters_context(outcome):
    variable, seen = ContextVar("variable"), []

    async def body(number):
        seen.append((current_task(), variable.get()))
        return await sleep(1, number)

    variable.set("before")
    task = spawn(body, 7)
    variable.set("after")
    assert seen == []
    assert outcome(task.promise) == Fulfilled(7)
    assert seen == [(task, "before")]


def test_an_await_takes_one_job_in_a_task_too(run):
    log = []

    async def main():
        Promise.resolve().then(lambda _: log.append(1)).then(lambda _: log.append(3))
        log.append(await Promise.resolve(2))

    run(main)
    assert log == [1, 2, 3]


def test_a_generator_task_yields_as_under_co_and_its_bodies_are_cancelled_with_it(run, loop):
    def inner():
        yield sleep(60)

    def main():
        assert (yield [sleep(1, "a"), {"b": sleep(1, "b")}]) == ["a", {"b": "b"}]
        with pytest.raises(TypeError):
            yield 3
        yield checkpoint()
        with pytest.raises(TimeoutError), timeout(1):
            yield inner()

    run(main)
    assert loop.clock.now() == 2


@pytest.mark.parametrize("reason", [None, StopIteration(), Rejection(1), SystemExit(), OSError()])
def test_any_reason_passes_through_a_task(outcome, reason):
    async def main():
        await Promise.reject(reason)

    assert outcome(spawn(main).promise) == Rejected(reason)


def test_a_detached_tasks_error_is_reported(loop, throw):
    spawn(throw, OSError())
    with pytest.raises(UnhandledRejectionError):
        loop.run()


def test_a_cancelled_task_runs_to_its_first_wait_and_every_wait_raises(loop, outcome):
    log = []

    async def body():
        for wait in [Promise.resolve, checkpoint, lambda: sleep(1)]:
            with pytest.raises(Cancelled):
                await wait()
            log.append("raised")
        await sleep(1)

    task = spawn(body)
    task.cancel()
    loop.run()  # Reports nothing.
    assert (len(log), loop.clock.now()) == (3, 0)
    assert isinstance(outcome(task.promise).reason, Cancelled)


def test_a_checkpoint_is_one_turn_even_when_cancelled(run, loop):
    log = []

    async def main():
        for _ in range(2):
            loop.call_soon(lambda: (log.append("this"), loop.call_soon(log.append, "next")))
            with suppress(Cancelled):
                await checkpoint()
            log.append("resumed")
            current_task().cancel()

    run(main)
    assert log == ["this", "resumed", "next"] * 2


def test_a_promise_that_settled_before_the_cancel_is_delivered(loop, outcome):
    promise, resolve, _ = Promise.with_resolvers()
    task = spawn(lambda: promise)
    loop.call_later(1, lambda: (resolve(7), task.cancel()))
    assert outcome(task.promise) == Fulfilled(7)


def test_a_scope_cancels_only_its_block(run):
    async def main():
        early = CancelScope()
        early.cancel()
        with early:
            await sleep(1)
            pytest.fail("not cancelled")
        with CancelScope() as late:
            pass
        late.cancel()
        await checkpoint()
        with pytest.raises(RuntimeError, match="only once"), late:
            pass

    run(main)


def test_only_the_outermost_cancelled_scope_absorbs(run):
    async def main():
        with CancelScope() as outer:
            with CancelScope(), CancelScope() as inner:
                inner.cancel()
                outer.cancel()
                await checkpoint()
            pytest.fail("absorbed too early")
        with pytest.raises(Cancelled), CancelScope():
            raise Cancelled

    run(main)


def test_shields_nest_and_cover_only_their_block(run, loop):
    async def main():
        loop.call_later(0.5, current_task().cancel)
        with shield():
            with shield():
                await sleep(1)
            await sleep(1)
            with pytest.raises(TimeoutError), timeout(1):
                await sleep(60)
        with pytest.raises(Cancelled):
            await sleep(60)

    run(main)
    assert loop.clock.now() == 3


def test_a_timeout_raises_only_if_its_cancel_ends_the_block(run, loop):
    async def main():
        with pytest.raises(TimeoutError), timeout(0):
            await checkpoint()
        with timeout(0):
            pass
        with timeout(1), suppress(Cancelled):
            await sleep(60)
        with timeout(60):
            await sleep(1)

    run(main)
    assert loop.clock.now() == 2


def test_a_timeout_cancelled_by_hand_is_quiet_even_if_its_cleanup_is_slow(run):
    async def main():
        with timeout(1) as scope:
            scope.cancel()
            with shield():
                await sleep(2)
            await checkpoint()

    run(main)


def test_a_timeout_does_not_claim_an_outer_cancel(run):
    async def main():
        current_task().cancel()
        with pytest.raises(Cancelled), timeout(0):
            await checkpoint()

    run(main)


@pytest.mark.parametrize("other_comes_at", [0, 2, 9])
def test_a_cancelled_sleep_still_serves_others(run, loop, other_comes_at):
    shared = sleep(5, "awake")
    loop.call_later(1, spawn(lambda: shared).cancel)

    async def other():
        await sleep(other_comes_at)
        return await shared, loop.clock.now()

    assert run(other) == ("awake", max(5, other_comes_at))


def test_a_body_under_co_is_no_part_of_the_task_that_starts_it(run):
    async def main():
        task = current_task()
        with pytest.raises(RuntimeError, match="only in a task"):
            await co(checkpoint)
        assert current_task() is task

    run(main)
