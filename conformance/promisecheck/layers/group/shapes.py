"""The fixed programs of the group layer, and those with a cancel at every moment."""

from collections.abc import Iterator
from itertools import chain
from random import Random

from promisecheck.layers.core.sizes import EDGES
from promisecheck.layers.core.steps import Turns
from promisecheck.layers.group import events as e
from promisecheck.layers.group import rules
from promisecheck.layers.group import steps as s
from promisecheck.layers.group.generator import IDLE, TaskGenerator
from promisecheck.layers.group.rules import AGAIN, FAIL, FAIL_TOO, WAIT, child, group, task
from promisecheck.model.layer import CHUNK_BYTES
from promisecheck.model.program import Idle, Pause, Program, Repeat, Step, all_steps
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Idled, Paused, Trace

TURN = Turns(1)
TURNS_WATCHED = 6
MOST_STEPS = 22


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    """Groups of many children, which all end, all fail, or are all cancelled."""
    opened = task(group(AGAIN, s.Checkpoint("w4"))), IDLE
    failing = s.Try((WAIT,), None, s.Cleanup((FAIL,)))
    for size in EDGES:
        yield *opened, Repeat(size, (child(WAIT),)), s.Set("e2"), IDLE, s.Set("e1")
        yield *opened, Repeat(size, (child(WAIT),)), IDLE, s.Cancel("t1")
        yield *opened, Repeat(size, (child(failing),)), IDLE, child(FAIL_TOO, name="t3")
        if scope.wants(rules.FINISHED_TASK_IS_FREED):
            yield *opened, s.Churn("g1", size), s.Collect()


def small_programs(generator: TaskGenerator, random: Random) -> Iterator[Program]:
    """They go turn by turn, so that a trace shows in which turns something happens."""
    while True:
        chunks = [random.randbytes(CHUNK_BYTES) for _ in range(random.choice((2, 3, 3, 4)))]
        program = (*generator(chunks, cancels=False), IDLE)
        if len(all_steps(program)) <= MOST_STEPS:
            yield tuple(chain.from_iterable(map(_turn_by_turn, program)))


def _turn_by_turn(step: Step) -> list[Step]:
    if isinstance(step, Turns):
        return [TURN] * step.count
    return [*[TURN] * TURNS_WATCHED, step] if isinstance(step, Idle) else [step]


def with_cancels(program: Program, trace: Trace, scope: Scope) -> Iterator[Program]:
    """A cancel of each live task and open scope, after each step of `main` and each busy turn."""
    steps, targets = _without_quiet_turns(program, trace), dict[str, list[Step]]()
    plain = [step for step, _ in steps]
    for index, (step, events) in enumerate(steps):
        for event in [e.Spawned(step.name)] if isinstance(step, s.Spawn) else events:
            match event:
                case e.Spawned(name, group):
                    is_native = not group and "cancel_natively" in scope.features
                    targets[name] = [s.Cancel(name), *[s.Cancel(name, native=True)] * is_native]
                case e.Began(kind="cancel_scope"):
                    targets[event.name] = [s.CancelBlock(event.name, "scope")]
                case e.Returned(name) | e.Raised(name) | e.Refused(name):
                    targets.pop(name, None)
        before, after = plain[: index + 1], _hurried(plain[index + 1 :])
        for cancel in chain(*targets.values()) if after else ():
            yield *before, cancel, *after


def _without_quiet_turns(program: Program, trace: Trace) -> list[tuple[Step, Trace]]:
    """Each step, a pause with the events that came during it."""
    ends = (index for index, event in enumerate(trace) if isinstance(event, Paused | Idled))
    steps, start = list[tuple[Step, Trace]](), 0
    for step in program:
        events: Trace = ()
        if isinstance(step, Pause):
            events, start = trace[start : (end := next(ends, len(trace)))], end + 1
        while isinstance(step, Idle) and steps and steps[-1][0] is TURN and not steps[-1][1]:
            steps.pop()
        steps.append((step, events))
    return steps


def _hurried(steps: list[Step]) -> list[Step]:
    """Without the turns that only lead up to an idle point."""
    kept: list[Step] = []
    for step in reversed(steps):
        if not (step is TURN and kept and isinstance(kept[-1], Idle)):
            kept.append(step)
    return kept[::-1]
