"""Events, locks, semaphores, conditions and queues."""

from types import SimpleNamespace

import pytest

from promiseref import (
    Cancelled,
    Closed,
    Condition,
    Event,
    Fulfilled,
    Lock,
    Queue,
    Semaphore,
    WouldBlock,
    current_task,
    sleep,
    spawn,
)

# A waiter is cancelled just before or just after it is chosen, in the same step.
both_orders = pytest.mark.parametrize("cancel_first", [True, False])


async def enter(lock, log, name, seconds=0):
    async with lock:
        log.append(name)
        await sleep(seconds)


def test_an_event_wakes_all_and_stays_set(loop, outcome):
    event = Event()
    tasks = [spawn(event.wait), spawn(event.wait)]
    assert outcome(tasks[0].promise) is None
    event.set()
    tasks.append(spawn(event.wait))
    assert [outcome(task.promise) for task in tasks] == [Fulfilled(None)] * 3


@pytest.mark.parametrize(("make", "seconds"), [(Lock, 6), (lambda: Semaphore(2), 3)])
def test_slots_are_bounded_and_given_in_order(loop, make, seconds):
    lock, log = make(), []
    for number in range(6):
        spawn(enter, lock, log, number, 1)
    loop.run()
    assert (log, loop.clock.now()) == (list(range(6)), seconds)


@both_orders
def test_a_cancel_loses_no_slot(run, cancel_first):
    lock, log = Lock(), []

    async def main():
        async with lock:
            first = spawn(enter, lock, log, "first")
            spawn(enter, lock, log, "second")
            await sleep(1)
            if cancel_first:
                first.cancel()
        first.cancel()

    run(main)
    assert log == (["second"] if cancel_first else ["first", "second"])


@both_orders
def test_a_cancel_loses_no_notification(run, loop, cancel_first):
    condition, log = Condition(), []

    async def listen(name):
        async with condition:
            try:
                await condition.wait()
                log.append(name)
            except Cancelled:
                log.append(f"cancelled at {loop.clock.now()}")

    async def main():
        first, *_ = [spawn(listen, name) for name in "abc"]
        await sleep(1)
        async with condition:
            if cancel_first:
                first.cancel()
            condition.notify(1)
            first.cancel()
            await sleep(1)

    run(main)
    assert sorted(log) == (["b", "cancelled at 2.0"] if cancel_first else ["a"])
    condition.notify_all()
    loop.run()
    assert len(log) == 3


@both_orders
@pytest.mark.parametrize("item", [None, 0, SimpleNamespace(then=pytest.fail)])
def test_a_cancel_loses_no_item(loop, cancel_first, item):
    queue, got = Queue(1), []

    async def get(name):
        got.append((name, await queue.get()))

    first, _ = spawn(get, "first"), spawn(get, "second")
    loop.run()
    if cancel_first:
        first.cancel()
    queue.put_nowait(item)
    first.cancel()
    loop.run()
    assert got == [("second" if cancel_first else "first", item)]


def test_a_coroutine_is_an_item_like_any_other(run, loop):
    queue, item = Queue(1), Event().wait()

    def main():
        loop.call_later(1, queue.put_nowait, item)
        assert (yield queue.get()) is item

    run(main)
    item.close()


@both_orders
def test_a_put_adds_its_item_unless_it_raises(loop, outcome, cancel_first):
    queue = Queue(1)
    queue.put_nowait("old")
    first, _ = spawn(queue.put, "first"), spawn(queue.put, "second")
    loop.run()
    if cancel_first:
        first.cancel()
    assert queue.get_nowait() == "old"
    first.cancel()
    assert isinstance(outcome(first.promise), Fulfilled) is not cancel_first
    assert queue.get_nowait() == ("second" if cancel_first else "first")


def test_under_a_cancel_nothing_is_done_even_if_it_need_not_wait(run):
    queue, event, condition = Queue(2), Event(), Condition()

    async def main():
        await queue.put("item")
        event.set()
        async with condition:
            current_task().cancel()
            waits = [queue.get(), queue.put(1), event.wait(), Lock().__aenter__(), condition.wait()]
            for wait in waits:
                with pytest.raises(Cancelled):
                    await wait

    run(main)
    assert queue.get_nowait() == "item"
    with pytest.raises(WouldBlock):
        queue.get_nowait()


def test_closing_refuses_puts_and_lets_gets_finish(run, loop):
    full, empty = Queue(1), Queue(1)

    async def main():
        full.put_nowait("left")
        with pytest.raises(WouldBlock):
            full.put_nowait("more")
        for queue, wait in [(full, lambda: full.put("more")), (empty, empty.get)]:
            loop.call_later(1, queue.close)
            for _ in ["while it waits", "afterwards"]:
                with pytest.raises(Closed):
                    await wait()
        assert await full.get() == "left"
        with pytest.raises(Closed):
            await full.get()

    run(main)


def test_misuse_is_refused(run):
    for make in [Semaphore, Queue]:
        with pytest.raises(ValueError, match="1 or more"):
            make(0)
    with pytest.raises(RuntimeError, match="not held"):
        run(Condition().wait)
