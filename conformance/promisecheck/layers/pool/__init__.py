"""The pool layer: blocking work on a bounded number of threads."""

from collections.abc import Iterator
from itertools import groupby
from random import Random
from types import MappingProxyType

from msgspec.structs import replace

from promisecheck.layers.evidence import StagedLayer
from promisecheck.layers.pool import rules as pool_rules
from promisecheck.layers.pool import shapes
from promisecheck.layers.pool.events import PoolEvent
from promisecheck.layers.pool.generator import PoolGenerator
from promisecheck.layers.pool.monitor import PoolMonitor
from promisecheck.layers.pool.steps import Many, Pool, PoolStep, Submit
from promisecheck.layers.sizes import smaller_sizes
from promisecheck.model.layer import Decoder, Scope
from promisecheck.model.program import Node, Program
from promisecheck.model.rule import rules_in
from promisecheck.model.trace import Trace


class PoolLayer(StagedLayer):
    name = "pool"
    rules = rules_in(pool_rules)
    step_type = PoolStep
    event_type = PoolEvent
    features = MappingProxyType(
        {
            "functions": "workers that run functions of the program",
            "home_thread": "choice of threads to complete on",
            "callbacks": "completion callbacks",
            "shutdown": "shutdown",
            "pool_cancel": "way to cancel a task",
        }
    )
    traits = MappingProxyType({"pool_size": int, "start_order": ("submission", "by-turn")})
    needs_one_of = frozenset({"pool"})
    lacking = "thread pool"
    programs = 400
    monitor = PoolMonitor

    def decoder(self, scope: Scope) -> Decoder:
        return PoolGenerator(scope)

    def story(self, trace: Trace, scope: Scope) -> list[str]:
        """Between idle points the threads race, so what happens there is listed by task."""
        turns = groupby(super().story(trace, scope), key=lambda line: line == "idle")
        return [line for _, turn in turns for line in sorted(turn, key=lambda x: x.split()[0])]

    def sizes(self, scope: Scope, random: Random) -> Iterator[Program]:
        return shapes.programs(scope, random)

    def simpler(self, node: Node, scope: Scope) -> Iterator[Node]:
        if isinstance(node, Many):
            yield Submit(node.name, node.ending, node.quick)
        if isinstance(node, Many | Pool):
            yield from (replace(node, size=size) for size in smaller_sizes(node.size))


LAYER = PoolLayer()
