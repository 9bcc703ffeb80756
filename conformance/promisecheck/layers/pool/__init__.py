"""The pool layer: blocking work on a bounded number of threads."""

from collections.abc import Iterator
from itertools import groupby
from random import Random
from types import MappingProxyType

from msgspec.structs import replace

from promisecheck.layers.pool import rules as pool_rules
from promisecheck.layers.pool.events import PoolEvent
from promisecheck.layers.pool.generator import PoolGenerator
from promisecheck.layers.pool.monitor import PoolMonitor
from promisecheck.layers.pool.steps import Many, Pool, PoolStep, Release, Submit
from promisecheck.layers.sizes import EDGES, smaller_sizes
from promisecheck.model.layer import Decoder, Layer, Scope
from promisecheck.model.program import Idle, Node, Program
from promisecheck.model.rule import Judgement, rules_in
from promisecheck.model.trace import Trace

WIDE_POOLS = (6, 7, 8, 9, 16, 17, 33)


class PoolLayer(Layer):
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

    def decoder(self, scope: Scope) -> Decoder:
        return PoolGenerator(scope)

    def judge(self, program: Program, trace: Trace, scope: Scope) -> Judgement:
        return PoolMonitor(scope).judge(trace)

    def story(self, trace: Trace, scope: Scope) -> list[str]:
        """Between idle points the threads race, so what happens there is listed by task."""
        turns = groupby(super().story(trace, scope), key=lambda line: line == "idle")
        return [line for _, turn in turns for line in sorted(turn, key=lambda x: x.split()[0])]

    def sizes(self, scope: Scope, random: Random) -> Iterator[Program]:
        basics = pool_rules.RESULT_IS_DELIVERED, pool_rules.BOUND_IS_REACHED
        if not all(map(scope.wants, (*basics, pool_rules.LOOP_STAYS_LIVE))):
            return
        for size in EDGES:
            backlog = Many("t1", size + 4)
            yield Pool(random.choice((1, 2, 4))), backlog, Idle(), Release("t1", 0)
        for size in WIDE_POOLS:
            yield Pool(size), Many("t1", size + 2), Idle(), Release("t1", size - 1)

    def simpler(self, node: Node, scope: Scope) -> Iterator[Node]:
        if isinstance(node, Many):
            yield Submit(node.name, node.ending, node.quick)
        if isinstance(node, Many | Pool):
            yield from (replace(node, size=size) for size in smaller_sizes(node.size))


LAYER = PoolLayer()
