"""Programs of fixed shapes: many tasks at one primitive."""

from collections.abc import Iterator
from random import Random

from promisecheck.layers.core.sizes import EDGES
from promisecheck.layers.group.rules import IDLE
from promisecheck.layers.group.steps import Wait
from promisecheck.layers.sync import rules as r
from promisecheck.layers.sync.steps import Make
from promisecheck.layers.sync.traits import TRAITS
from promisecheck.model.program import Program, Repeat, Step
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope
from promisecheck.model.traits import of_other_dialects


def examples(scope: Scope) -> list[Program]:
    left_out = of_other_dialects(TRAITS, scope)
    return scope.examples(rule for rule in rules_in(r) if rule not in left_out)


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    return filter(scope.can_run, (program for size in EDGES for program in _crowds(size)))


def _crowds(size: int) -> Iterator[Program]:
    def many(step: Step) -> Program:
        return Repeat(size, (step,)), IDLE

    yield *many(r.task(1, Wait("w1", "e1"))), r.OPEN
    yield r.LOCK, *many(r.holder(1)), r.OPEN
    yield Make("m1", "semaphore", size), *many(r.holder(1)), r.holder(2), IDLE, r.OPEN
    for count in (None, size):
        yield r.CONDITION, *many(r.waiter(1)), r.waiter(2), IDLE, r.notifier(3, count)
    yield r.QUEUE, *many(r.put(1)), *many(r.get(2))
    yield r.QUEUE, *many(r.get(1)), *many(r.put(2))
    yield r.QUEUE, *many(r.get(1)), r.CLOSE
    filled = Make("m1", "queue", size), *many(r.put_nowait(1))
    yield *filled, r.put_nowait(2), *many(r.get_nowait(3))
