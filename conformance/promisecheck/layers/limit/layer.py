"""The layer as the engine sees it."""

from collections.abc import Callable, Iterable, Iterator
from random import Random
from types import MappingProxyType
from typing import get_args

from promisecheck.layers.core.choices import fails_with_anything, with_odd_values
from promisecheck.layers.core.traits import START_ORDER
from promisecheck.layers.limit import rules as limit_rules
from promisecheck.layers.limit import shapes
from promisecheck.layers.limit.events import LimitEvent, Settled
from promisecheck.layers.limit.generator import LimitGenerator
from promisecheck.layers.limit.monitor import FEW, LimitMonitor
from promisecheck.layers.limit.simpler import simpler
from promisecheck.layers.limit.steps import (
    Abandon,
    Batch,
    Flood,
    Kind,
    Limiter,
    LimitStep,
    Submit,
    Task,
)
from promisecheck.layers.monitor import fault
from promisecheck.model.layer import Layer
from promisecheck.model.program import Node, Program, nodes
from promisecheck.model.rule import Judgement, Rule, rules_in
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Crashed, Hung, Trace, Unhandled
from promisecheck.model.traits import Trait

RULES = rules_in(limit_rules)


def judge(program: Program, trace: Trace, scope: Scope) -> Judgement:
    if isinstance(trace[0], Crashed | Hung):
        return Judgement([fault(_culprit(program), trace[0]).violation], set())
    return LimitMonitor(scope).judge(trace)


def examples(scope: Scope) -> Iterator[Program]:
    # Most rules hold for all three functions, but an example shows one, which may be missing.
    usable = [
        p
        for p in (rule.example for rule in RULES if scope.allows(rule))
        if scope.features.issuperset(_kinds_in(p))
    ]
    yield from usable
    if fails_with_anything(scope):
        for program in usable:
            yield from with_odd_values(program, scope)


def discover(run: Callable[[Program], Trace]) -> Iterator[str]:
    if any(isinstance(event, Unhandled) for event in run((Abandon(),))):
        yield "reports"


def times_out(run: Callable[[Program], Trace], scope: Scope) -> bool:
    held: dict[str, Program] = {
        "limiter": (
            Limiter("l1", 1),
            Submit("c1", "l1", Task("t1")),
            Submit("c2", "l1", Task("t2")),
        ),
        "parallel": (Batch("c1", "parallel", 1, (Task("t1"), Task("t2"))),),
        "gather": (Batch("c1", "gather", 1, (Task("t1"), Task("t2"))),),
    }
    traces = (run(program) for kind, program in held.items() if kind in scope.features)
    return any(isinstance(event, Settled) for trace in traces for event in trace)


def sizes(scope: Scope, random: Random) -> Iterable[Program]:
    return shapes.programs(scope, random)


def _simpler(node: Node, scope: Scope) -> Iterable[Node]:
    return simpler(node, scope)


def _culprit(program: Program) -> Rule:
    """The rule to blame for a program that left no trace."""
    for step in program:
        if isinstance(step, Flood) and step.size > FEW:
            return limit_rules.MANY_TASKS
        if isinstance(step, Batch) and not step.tasks:
            return limit_rules.EMPTY_INPUT
    return limit_rules.NEVER_THROWS


def _kinds_in(program: Program) -> Iterator[Kind]:
    for node in nodes(program):
        if isinstance(node, Batch | Flood):
            yield node.kind
        elif isinstance(node, Limiter):
            yield "limiter"


LAYER = Layer(
    name="limit",
    step_type=LimitStep,
    event_type=LimitEvent,
    features=MappingProxyType(
        {
            "parallel": "parallel",
            "gather": "gather",
            "limiter": "limiter",
            "cancel": "cancellation",
            "reports": "reports of unhandled rejections",
            "default_limit": "default_limit trait",
            "unstarted": "unstarted trait",
            "siblings": "siblings trait",
        }
    ),
    needs_one_of=frozenset(get_args(Kind)),
    lacking="parallel, gather or limiter",
    budget=lambda scope: 3_000,
    rules=RULES,
    traits=(
        Trait("default_limit", None, number=int),
        Trait("unstarted", None, "started", "dropped"),
        Trait("siblings", None, "continue", "cancelled"),
        START_ORDER,
        Trait("gather_results", "records", "bare"),
    ),
    generator=LimitGenerator,
    shapes=sizes,
    simpler=_simpler,
    examples=examples,
    discover=discover,
    times_out=times_out,
    monitor=judge,
    blame=lambda program, scope: _culprit(program),
)
