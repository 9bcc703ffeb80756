"""Task groups."""

import gc
import weakref

import pytest

from promiseref import (
    Cancelled,
    Condition,
    Loop,
    TaskGroup,
    VirtualClock,
    checkpoint,
    shield,
    sleep,
    spawn,
    timeout,
)


class Fatal(BaseException):
    pass


async def fail(error, delay=1):
    await sleep(delay)
    raise error


async def fail_in_cleanup(error):
    try:
        await sleep(60)
    finally:
        raise error


async def group_of(*calls):
    async with TaskGroup() as group:
        for call in calls:
            group.spawn(*call)


def test_a_group_waits_for_children_that_come_late(run, loop):
    async def main():
        async with TaskGroup() as group:
            loop.call_later(1, group.spawn, sleep, 2)
            child = group.spawn(sleep, 2, "value")
        with pytest.raises(RuntimeError, match="not open"):
            group.spawn(sleep, 1)
        return loop.clock.now(), await child

    assert run(main) == (3, "value")


def test_a_failure_cancels_the_rest_and_every_error_comes_out_once(run, loop, falsy_error):
    fatal, of_body = Fatal(), OSError()

    async def main():
        try:
            async with TaskGroup() as group:
                group.spawn(fail, falsy_error)
                group.spawn(fail_in_cleanup, fatal)
                group.spawn(sleep, 60)
                await fail_in_cleanup(of_body)
        except BaseExceptionGroup as raised:
            return raised.exceptions

    assert sorted(run(main), key=id) == sorted([falsy_error, fatal, of_body], key=id)
    assert loop.clock.now() == 1


def test_nested_groups_nest_their_errors(run):
    error = OSError()
    with pytest.raises(ExceptionGroup) as raised:
        run(group_of, (group_of, (fail, error)))
    (inner,) = raised.value.exceptions
    assert inner.exceptions == (error,)


def test_a_cancelled_group_takes_children_waits_for_them_and_leaves_quietly(run, loop):
    async def slow_to_stop():
        with shield():
            await sleep(2)
        await sleep(60)

    async def main():
        async with TaskGroup() as group:
            group.cancel()
            with shield():
                group.spawn(slow_to_stop)
            await sleep(60)
        await checkpoint()
        return loop.clock.now()

    assert run(main) == 2


def test_a_child_is_cancelled_alone(run):
    async def main():
        async with TaskGroup() as group:
            group.spawn(sleep, 60).cancel()
            sibling = group.spawn(sleep, 1, "done")
        return await sibling

    assert run(main) == "done"


def test_a_group_does_not_absorb_a_cancel_that_is_not_its_own(run, loop):
    async def main():
        with pytest.raises(TimeoutError), timeout(1):
            await group_of((sleep, 60))
        async with TaskGroup() as group:
            group.spawn(sleep, 60)
            raise Cancelled

    task = spawn(main)
    loop.run()
    assert "Cancelled" in repr(task.promise)
    assert loop.clock.now() == 1


def test_an_outer_cancel_outlasts_the_errors_that_replace_it(run):
    async def main():
        with timeout(1):
            with pytest.raises(ExceptionGroup):
                await group_of((fail_in_cleanup, OSError()))
            await checkpoint()

    with pytest.raises(TimeoutError):
        run(main)


@pytest.mark.parametrize("ending", ["returns", "fails", "is cancelled"])
def test_an_open_group_does_not_keep_a_finished_task(run, ending):
    async def child():
        with timeout(60) as _scope:
            await (fail(OSError()) if ending == "fails" else sleep(1))

    async def main():
        try:
            async with TaskGroup() as group:
                task = weakref.ref(group.spawn(child))
                if ending == "is cancelled":
                    task().cancel()
                with shield():
                    await sleep(2)
                alive = task()
        except* OSError:
            pass
        return alive

    assert run(main) is None


@pytest.mark.parametrize("in_body", [False, True])
def test_ctrl_c_comes_out_of_the_loop_at_once(loop, in_body):
    async def stubborn():
        with shield():
            await sleep(60)

    async def main():
        async with TaskGroup() as group:
            group.spawn(stubborn)
            if in_body:
                await fail(KeyboardInterrupt())
            group.spawn(fail, KeyboardInterrupt())

    spawn(main)
    with pytest.raises(KeyboardInterrupt):
        loop.run()
    assert loop.clock.now() == 1


@pytest.mark.filterwarnings("error")
def test_tasks_that_still_wait_when_their_loop_is_left_go_quietly(loop):
    async def listen(condition):
        with timeout(60):
            async with condition:
                await condition.wait()

    async def main():
        async with TaskGroup() as group:
            group.spawn(group_of, (listen, Condition()))
            await sleep(60)

    with Loop(VirtualClock()) as left:
        task = weakref.ref(spawn(main))
        left.run_until(sleep(1))
    del left
    gc.collect()
    loop.run()
    assert task() is None
