"""Programs of fixed shapes: many tasks at one primitive."""

from collections.abc import Iterator
from random import Random

from promisecheck.layers.core.sizes import EDGES
from promisecheck.layers.group.rules import IDLE
from promisecheck.layers.group.steps import Wait
from promisecheck.layers.sync import rules
from promisecheck.layers.sync.rules import (
    CONDITION,
    LOCK,
    OPEN,
    QUEUE,
    get,
    holder,
    notifier,
    put,
    task,
    waiter,
)
from promisecheck.layers.sync.steps import Close, Make
from promisecheck.model.program import Program, Repeat, Step
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope


def examples(scope: Scope) -> list[Program]:
    return scope.examples(rules_in(rules))


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    return filter(scope.can_run, (program for size in EDGES for program in _crowds(size)))


def _crowds(size: int) -> Iterator[Program]:
    def many(step: Step) -> Program:
        return Repeat(size, (step,)), IDLE

    yield *many(task(1, Wait("w1", "e1"))), OPEN
    yield LOCK, *many(holder(1)), OPEN
    yield Make("m1", "semaphore", size), *many(holder(1)), holder(2), IDLE, OPEN
    for count in (None, size):
        yield CONDITION, *many(waiter(1)), waiter(2), IDLE, notifier(3, count)
    yield QUEUE, *many(put(1)), *many(get(2))
    yield QUEUE, *many(get(1)), *many(put(2))
    yield QUEUE, *many(get(1)), Close("m1")
    yield Make("m1", "queue", size), *many(put(1, True)), put(2, True), *many(get(3, True))
