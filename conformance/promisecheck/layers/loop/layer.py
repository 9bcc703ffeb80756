"""The layer as the engine sees it."""

from collections.abc import Iterator
from random import Random
from types import MappingProxyType

from msgspec.structs import replace

from promisecheck.layers.loop import rules as loop_rules
from promisecheck.layers.loop import shapes
from promisecheck.layers.loop.events import LoopEvent
from promisecheck.layers.loop.generator import LoopGenerator
from promisecheck.layers.loop.monitor import LoopMonitor
from promisecheck.layers.loop.steps import Job, Later, LoopStep, Many, Post, Soon
from promisecheck.model.layer import Layer
from promisecheck.model.program import Node, Program, smaller_sizes
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope
from promisecheck.model.traits import Trait

RULES = rules_in(loop_rules)


def examples(scope: Scope) -> Iterator[Program]:
    yield from (rule.example for rule in RULES if scope.allows(rule))
    yield from shapes.wakings(scope)


def sizes(scope: Scope, random: Random) -> Iterator[Program]:
    return shapes.programs(scope, random)


def _simpler(node: Node, scope: Scope) -> Iterator[Node]:
    match node:
        case Later() | Post() if "soon" in scope.features:
            yield Soon(node.name, node.body, node.throws, node.arguments)
        case Job():
            yield Later(node.name, node.body)
        case Many():
            yield {"later": Later, "soon": Soon, "job": Job}[node.via](node.name)
            yield from (replace(node, size=size) for size in smaller_sizes(node.size))


LAYER = Layer(
    name="loop",
    step_type=LoopStep,
    event_type=LoopEvent,
    features=MappingProxyType(
        {
            "soon": "immediates",
            "job": "queue of jobs",
            "from_thread": "way in from other threads",
            "deadline_order": "declared order of overdue timers",
            "infinite_delay": "declared meaning of an infinite delay",
        }
    ),
    needs_one_of=frozenset({"loop"}),
    lacking="loop",
    budget=lambda scope: 1_200,
    rules=RULES,
    traits=(
        Trait("timer_resolution", 0, number=float),
        Trait("timer_ties", "any-order", "in-order"),
        Trait("overdue_timers", "any-order", "by-deadline"),
        Trait("infinite_delay", None, "never", "fires", "refused"),
        Trait("late_cancel", None, "ignored", "raises"),
    ),
    generator=LoopGenerator,
    shapes=sizes,
    simpler=_simpler,
    real_time=True,
    examples=examples,
    monitor=lambda program, trace, scope: LoopMonitor(scope).judge(trace),
    blame=lambda program, scope: loop_rules.CALLBACKS_RUN,
)
