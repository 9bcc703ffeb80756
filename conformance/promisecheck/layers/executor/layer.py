"""The layer as the engine sees it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from random import Random
from types import MappingProxyType

from promisecheck.layers.core.choices import fails_with_anything, with_odd_values
from promisecheck.layers.executor import cancelled, events, many, shapes, steps
from promisecheck.layers.executor.dialects import COROUTINE, DIALECTS, FEATURE_OF
from promisecheck.layers.executor.generator import ExecutorGenerator
from promisecheck.layers.executor.job_counts import JobCountMonitor
from promisecheck.layers.executor.monitor import ExecutorMonitor
from promisecheck.layers.executor.rules import RULES, bodies, host, yieldables
from promisecheck.layers.executor.simpler import simpler
from promisecheck.layers.executor.sources import ODD_KINDS, REASON_RULES
from promisecheck.layers.monitor import fault
from promisecheck.model.layer import Layer
from promisecheck.model.program import Node, Program, nodes
from promisecheck.model.rule import Judgement, Profile
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Crashed, Hung, Trace, Unhandled
from promisecheck.model.traits import Trait

VALUE_RULES = (
    bodies.RETURN_FULFILS,
    bodies.VALUES_SENT_IN,
    bodies.WRAP_PASSES_ARGUMENTS,
    yieldables.BAD_YIELD_THROWN_IN,
    yieldables.OTHER_VALUES_COME_BACK,
    yieldables.THUNKS_AWAITED,
    yieldables.LISTS_KEEP_ORDER,
    yieldables.DICTS_KEEP_KEYS,
)
"""Their examples are tried with every odd value."""
ONE_UNHANDLED_REJECTION = (
    steps.Deferred("p1", unhandled=True),
    steps.Reject("p1", "error1"),
    steps.Deferred("p2"),
    steps.Reject("p2", "error2"),
)


def judge(program: Program, trace: Trace, scope: Scope) -> Judgement:
    if isinstance(program[0], steps.Many):
        return many.judge(program[0], trace, scope)
    # The reducer moves steps out of bodies, even those that mean nothing elsewhere.
    if any(isinstance(step, steps.Yield | steps.Finally) for step in program):
        return Judgement([], set())
    if isinstance(trace[0], Crashed | Hung):
        cancels = any(isinstance(node, steps.Cancel) for node in nodes(program))
        rule = host.CANCELLED_YIELD_RESUMES if cancels else host.NEVER_CRASHES
        return Judgement([fault(rule, trace[0]).violation], set())
    if "cancel" in scope.features and cancelled.cancels_a_run(trace):
        return cancelled.judge(trace)
    monitor = JobCountMonitor if scope.profile is Profile.EXACT else ExecutorMonitor
    return monitor(scope).judge(trace)


def discover(run: Callable[[Program], Trace]) -> Iterator[str]:
    for event in run((steps.Start("r1"),)):
        if isinstance(event, events.Starting):
            yield from DIALECTS.get(event.yieldables, COROUTINE).features()
    reports = [event for event in run(ONE_UNHANDLED_REJECTION) if isinstance(event, Unhandled)]
    if reports == [Unhandled("error1")]:
        yield "reports"


def examples(scope: Scope) -> Iterator[Program]:
    yield from (rule.example for rule in RULES if scope.allows(rule))
    scope = replace(scope, values=scope.values.intersection(ODD_KINDS))
    any_reason = fails_with_anything(scope)
    for rule in filter(scope.allows, VALUE_RULES + REASON_RULES if any_reason else VALUE_RULES):
        yield from with_odd_values(rule.example, scope)


def sizes(scope: Scope, random: Random) -> Iterable[Program]:
    return shapes.programs(scope, random)


def _simpler(node: Node, scope: Scope) -> Iterable[Node]:
    return simpler(node)


LAYER = Layer(
    name="executor",
    step_type=steps.ExecutorStep,
    event_type=events.ExecutorEvent,
    features=MappingProxyType({"wrap": "wrap"}),
    needs_one_of=frozenset(FEATURE_OF.values()),
    lacking="generator executor and no async functions",
    budget=lambda scope: 2_000,
    rules=RULES,
    traits=(Trait("yieldables", *DIALECTS), Trait("coroutine_start", "at-once", "queued")),
    generator=ExecutorGenerator,
    shapes=sizes,
    simpler=_simpler,
    examples=examples,
    discover=discover,
    monitor=judge,
    blame=lambda program, scope: next(
        (v.rule for v in judge(program, [Hung()], scope).violations), None
    ),
)
