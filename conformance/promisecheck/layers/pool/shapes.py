"""Programs of fixed shapes: long backlogs and wide pools."""

from collections.abc import Iterator
from random import Random

from promisecheck.layers.core.sizes import EDGES
from promisecheck.layers.pool import rules
from promisecheck.layers.pool.steps import Many, Pool, Release
from promisecheck.model.program import Idle, Program
from promisecheck.model.scope import Scope

NEEDED = (rules.RESULT_IS_DELIVERED, rules.BOUND_IS_REACHED, rules.LOOP_STAYS_LIVE)
WIDE_POOLS = (6, 7, 8, 9, 16, 17, 33)


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    if not all(map(scope.wants, NEEDED)):
        return
    for size in EDGES:
        yield Pool(random.choice((1, 2, 4))), Many("t1", size + 4), Idle(), Release("t1", 0)
    for size in WIDE_POOLS:
        yield Pool(size), Many("t1", size + 2), Idle(), Release("t1", size - 1)
