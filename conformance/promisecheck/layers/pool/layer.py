"""The layer as the engine sees it."""

from collections.abc import Iterator
from itertools import groupby
from random import Random
from types import MappingProxyType

from msgspec.structs import replace

from promisecheck.layers.core.traits import START_ORDER
from promisecheck.layers.pool import rules as pool_rules
from promisecheck.layers.pool import shapes
from promisecheck.layers.pool.events import PoolEvent
from promisecheck.layers.pool.generator import PoolGenerator
from promisecheck.layers.pool.monitor import PoolMonitor
from promisecheck.layers.pool.steps import Many, Pool, PoolStep, Submit
from promisecheck.model.layer import Layer, story
from promisecheck.model.program import Node, Program, smaller_sizes
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Trace
from promisecheck.model.traits import Trait

RULES = rules_in(pool_rules)


def _story(trace: Trace, scope: Scope) -> Trace:
    """Between idle points the threads race, so what happens there is listed by task."""
    turns = groupby(story(trace, scope), key=lambda event: event.actor == "idle")
    return [event for _, turn in turns for event in sorted(turn, key=lambda x: str(x.subject))]


def sizes(scope: Scope, random: Random) -> Iterator[Program]:
    return shapes.programs(scope, random)


def _simpler(node: Node, scope: Scope) -> Iterator[Node]:
    if isinstance(node, Many):
        yield Submit(node.name, node.ending, node.quick)
    if isinstance(node, Many | Pool):
        yield from (replace(node, size=size) for size in smaller_sizes(node.size))


LAYER = Layer(
    name="pool",
    step_type=PoolStep,
    event_type=PoolEvent,
    features=MappingProxyType(
        {
            "functions": "workers that run functions of the program",
            "home_thread": "choice of threads to complete on",
            "callbacks": "completion callbacks",
            "shutdown": "shutdown",
            "pool_cancel": "way to cancel a task",
        }
    ),
    needs_one_of=frozenset({"pool"}),
    lacking="thread pool",
    budget=lambda scope: 400,
    rules=RULES,
    traits=(Trait("pool_size", None, number=int), START_ORDER),
    generator=PoolGenerator,
    shapes=sizes,
    simpler=_simpler,
    real_time=True,
    story=_story,
    examples=lambda scope: (rule.example for rule in RULES if scope.allows(rule)),
    monitor=lambda program, trace, scope: PoolMonitor(scope).judge(trace),
    blame=lambda program, scope: pool_rules.LOOP_STAYS_LIVE,
)
