"""Programs of fixed shapes: groups of many children, which all end, fail or are cancelled."""

from collections.abc import Iterator
from random import Random

from promisecheck.layers.core.sizes import EDGES
from promisecheck.layers.group import rules
from promisecheck.layers.group import steps as s
from promisecheck.layers.group.rules import AGAIN, FAIL_TOO, IDLE, WAIT, child, group, task
from promisecheck.model.program import Program, Repeat
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope


def examples(scope: Scope) -> list[Program]:
    return scope.examples(rules_in(rules))


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    opened = task(group(AGAIN, s.Checkpoint("w4"))), IDLE
    failing = child(rules.FAILS_WHEN_CANCELLED)
    for size in EDGES:
        yield *opened, Repeat(size, (child(WAIT),)), s.Set("e2"), IDLE, s.Set("e1")
        yield *opened, Repeat(size, (child(WAIT),)), IDLE, s.Cancel("t1")
        yield *opened, Repeat(size, (failing,)), IDLE, child(FAIL_TOO, name="t3")
        if scope.wants(rules.FINISHED_TASK_IS_FREED):
            yield *opened, s.Churn("g1", size), s.Collect()
