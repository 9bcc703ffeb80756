"""The fixed programs of the limit layer: examples, probes, and floods of tasks.

Floods come at the sizes where queues grow, wrap round or overflow the stack.
"""

from collections.abc import Callable, Iterator
from heapq import merge
from itertools import chain
from random import Random
from typing import TypeAlias

from msgspec.structs import replace

from promisecheck.layers.core.choices import fails_with_anything, with_odd_values
from promisecheck.layers.core.sizes import LARGEST, at_every_size
from promisecheck.layers.limit import rules, traits
from promisecheck.layers.limit.events import Settled, Started
from promisecheck.layers.limit.generator import fitted
from promisecheck.layers.limit.steps import Abandon, Batch, Flood, Kind, Refill, Release, Task
from promisecheck.model.program import Idle, Program
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Trace, Unhandled

Shape: TypeAlias = Callable[[Flood, Random], Program]
NAME = "p1"
IDLE = Idle()
ALL = Release(NAME)
MODEST = 2000
"""The largest flood for a driver that has not declared `volume`, as tasks cost it more."""


def examples(scope: Scope) -> Iterator[Program]:
    usable = [fitted(example, scope) for example in scope.examples(rules_in(rules))]
    yield from usable
    if fails_with_anything(scope):
        for program in usable:
            yield from with_odd_values(program, scope)


def discover(run: Callable[[Program], Trace]) -> Iterator[str]:
    if any(isinstance(event, Unhandled) for event in run((Abandon(),))):
        yield "reports"


def times_out(run: Callable[[Program], Trace], scope: Scope) -> bool | None:
    """One task never ends, and one waits for its slot. So all that is due is the first start."""
    tasks = Task("t1"), Task("t2")
    probes = (
        fitted(rules.limited(1, *tasks), scope)
        if kind == "limiter"
        else (Batch(NAME, kind, 1, tasks),)
        for kind in SHAPES
        if kind in scope.features
    )
    traces = (run((*probe, *[IDLE] * 10)) for probe in probes)  # An interval needs its ticks.
    ours = {NAME, "p2", "t1", "t2"}
    seen = ([x.subject for x in trace if isinstance(x, Started | Settled)] for trace in traces)
    counts = [sum(name in ours for name in names) for names in seen]
    return max(counts) > 1 or (False if all(counts) else None)


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    return (fitted(program, scope) for program in _shapes(scope, random))


def _shapes(scope: Scope, random: Random) -> Iterator[Program]:
    floods = {kind: _floods(kind, scope) for kind in SHAPES if kind in scope.features}
    in_volume = "volume" in scope.features
    # First, since how deep a stack can go varies: only far past that does a failure always recur.
    for usual, *_, last in floods.values():
        for flood in [usual] if usual.kind == "parallel" else [usual, last]:
            yield replace(flood, size=LARGEST if in_volume else MODEST), IDLE, ALL

    default = traits.DEFAULT_LIMIT.of(scope)
    if scope.wants(rules.DEFAULT_LIMIT) and default <= MODEST:
        batches = (Flood(NAME, kind, None, default + 2) for kind in floods if kind != "limiter")
        yield from ((flood, IDLE, ALL) for flood in batches)

    by_kind = [[(kind, shape) for shape in SHAPES[kind]] for kind in floods]
    series = by_kind if in_volume else [list(chain(*by_kind))]
    cases = (at_every_size(variants, random) for variants in series)
    for (kind, shape), size in merge(*cases, key=lambda case: case[1]):
        yield shape(replace(random.choice(floods[kind]), size=size), random)


def _floods(kind: Kind, scope: Scope) -> list[Flood]:
    usual = Flood(NAME, kind, 1, 1)
    floods = [usual, replace(usual, pace="next_job"), replace(usual, last_differs=True)]
    if kind != "parallel":
        floods += [replace(usual, failing=True, last_differs=last) for last in (False, True)]
        if scope.wants(rules.THROW_IS_FAILURE):
            floods.append(replace(usual, failing=True, pace="throw"))
    return floods


def _of_size(flood: Flood, random: Random) -> Program:
    """So many tasks in all."""
    return _drained(replace(flood, n=random.choice((1, 2, 3, 5))), random)


def _queued(flood: Flood, random: Random) -> Program:
    """So many waiting."""
    n = random.choice((1, 2, 4))
    return _drained(replace(flood, n=n, size=flood.size + n), random)


def _wide(flood: Flood, random: Random) -> Program:
    """So many running."""
    return _drained(replace(flood, n=flood.size, size=flood.size + 2), random)


def _drained(flood: Flood, random: Random) -> Program:
    steps = flood, IDLE, replace(ALL, newest_first=random.random() < 0.5)
    if flood.kind != "limiter":
        return steps
    return *steps, IDLE, Refill(NAME, min(flood.n or 0, 5) + 2), IDLE, ALL


def _wrapped(flood: Flood, random: Random) -> Program:
    """The queue grows to that size after its front has moved on."""
    first = max(2, flood.size // random.choice((1, 2, 4)))
    gone = random.randint(1, first - 1)
    start = replace(flood, size=first + 1), IDLE, Release(NAME, gone), IDLE
    return *start, Refill(NAME, max(1, flood.size - first + gone)), IDLE, ALL


SHAPES: dict[Kind, list[Shape]] = {
    "limiter": [_of_size, _queued, _wide, _wrapped],
    "parallel": [_of_size, _wide],
    "gather": [_of_size, _wide],
}
