"""Programs of fixed shapes: long backlogs, wide pools, and a cancel at every moment."""

from collections.abc import Iterator
from random import Random

from promisecheck.layers.core.moments import Times, moments
from promisecheck.layers.core.sizes import EDGES
from promisecheck.layers.pool import events as e
from promisecheck.layers.pool import rules
from promisecheck.layers.pool.generator import PoolGenerator
from promisecheck.layers.pool.steps import Cancel, Many, Pool, Release, Submit
from promisecheck.model.layer import CHUNK_BYTES
from promisecheck.model.program import Idle, Node, Program, Step
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Trace

NEEDED = (rules.RESULT_IS_DELIVERED, rules.BOUND_IS_REACHED, rules.LOOP_STAYS_LIVE)
WIDE_POOLS = (6, 7, 8, 9, 16, 17, 33)
MOVES = (2, 3, 4, 5)


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    if not all(map(scope.wants, NEEDED)):
        return
    for size in EDGES:
        yield Pool(random.choice((1, 2, 4))), Many("t1", size + 4), Idle(), Release("t1", 0)
    for size in WIDE_POOLS:
        yield Pool(size), Many("t1", size + 2), Idle(), Release("t1", size - 1)


def small_programs(scope: Scope, random: Random) -> Iterator[Program]:
    """Those of the generator, with few workers, no cancel and no shutdown, and all released."""
    decode = PoolGenerator(scope.avoiding(rules.SHUTDOWN))
    if not decode.can_cancel or not decode.can_hold:
        return
    decode.sizes, decode.can_cancel = decode.sizes[:3], False
    while True:
        program = decode([random.randbytes(CHUNK_BYTES) for _ in range(1 + random.choice(MOVES))])
        yield *program, Idle(), *(Release(*task) for task in decode.unreleased)


def with_cancels(program: Program, trace: Trace, scope: Scope) -> Iterator[Program]:
    if not any(isinstance(event, e.Rested) and event.next for event in trace):
        return  # No task had to wait.
    times = Times(trace)
    tasks = [event.name for event in trace if isinstance(event, e.Submitted)]

    def time_of(step: Step, before: int) -> int:
        if isinstance(step, Submit):
            return times.of(e.Submitted, step.name)
        if isinstance(step, Many):
            return times.of(e.Submitted, f"{step.name}[{step.size - 1}]")
        return times.next_idle_point(before) if isinstance(step, Idle) else before

    def bodies_in(step: Step, at: int) -> list[tuple[Node, int]]:
        return [(step, times.of(e.Completed, step.name))] if isinstance(step, Submit) else []

    # A worker too few or too many shows only when more tasks than workers want one.
    size = next(event.size for event in trace if isinstance(event, e.Opened))
    ending = Idle(), Many("t999", size + 1)
    for at, program_with in moments(program, time_of, bodies_in):
        for task in tasks:
            if times.of(e.Submitted, task) <= at < times.of(e.Completed, task):
                name, _, index = task.removesuffix("]").partition("[")
                yield program_with(Cancel(name, int(index) if index else None)) + ending
