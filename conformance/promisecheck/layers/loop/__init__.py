"""The loop layer: immediates, timers and jobs on one thread."""

from collections.abc import Iterator
from random import Random
from types import MappingProxyType

from msgspec.structs import replace

from promisecheck.layers.loop import rules as loop_rules
from promisecheck.layers.loop.events import LoopEvent
from promisecheck.layers.loop.generator import LoopGenerator
from promisecheck.layers.loop.monitor import LoopMonitor
from promisecheck.layers.loop.steps import Job, Later, LoopStep, Many, Post, Soon
from promisecheck.layers.sizes import at_every_size, smaller_sizes
from promisecheck.model.layer import Decoder, Layer, Scope
from promisecheck.model.program import Node, Program
from promisecheck.model.rule import Judgement, rules_in
from promisecheck.model.trace import Hung, Trace

LARGEST_HERE = 1025
"""Every callback is in the trace, and a larger one would take too long to tell from a hang."""


class LoopLayer(Layer):
    name = "loop"
    rules = rules_in(loop_rules)
    step_type = LoopStep
    event_type = LoopEvent
    features = MappingProxyType(
        {
            "soon": "immediates",
            "job": "queue of jobs",
            "from_thread": "way in from other threads",
            "deadline_order": "declared order of overdue timers",
            "infinite_delay": "declared meaning of an infinite delay",
        }
    )
    traits = MappingProxyType(
        {
            "timer_resolution": float,
            "timer_ties": ("in-order", "any-order"),
            "overdue_timers": ("by-deadline", "any-order"),
            "infinite_delay": ("never", "fires", "refused"),
            "late_cancel": ("ignored", "raises"),
        }
    )
    needs_one_of = frozenset({"loop"})
    lacking = "loop"
    programs = 1_200

    def decoder(self, scope: Scope) -> Decoder:
        return LoopGenerator(scope)

    def judge(self, program: Program, trace: Trace, scope: Scope) -> Judgement:
        return LoopMonitor(scope).judge(trace)

    def left_unusable(self, trace: Trace) -> bool:
        return isinstance(trace[0], Hung) or super().left_unusable(trace)

    def sizes(self, scope: Scope, random: Random) -> Iterator[Program]:
        if loop_rules.CALLBACKS_RUN in scope.broken:
            return
        timers = Many("c1", 1, "later")
        shapes = [timers, replace(timers, spread=3)]
        shapes += [Many("c1", 1)] if "soon" in scope.features else []
        if scope.wants(loop_rules.CANCEL_SPARES_OTHERS):
            # Loops sweep out cancelled timers once those are most of the queue.
            shapes += [replace(shape, keep=4) for shape in shapes[1:]]
        shapes += [Many("c1", 1, "job")] if "job" in scope.features else []
        for shape, size in at_every_size(shapes, random):
            if size <= LARGEST_HERE:
                many = replace(shape, size=size)
                yield random.choice([many, Later("c3", (many,))]), Later("c2")

    def simpler(self, node: Node, scope: Scope) -> Iterator[Node]:
        match node:
            case Later() | Post() if "soon" in scope.features:
                yield Soon(node.name, node.body, node.throws, node.arguments)
            case Job():
                yield Later(node.name, node.body)
            case Many():
                yield {"later": Later, "soon": Soon, "job": Job}[node.via](node.name)
                yield from (replace(node, size=size) for size in smaller_sizes(node.size))


LAYER = LoopLayer()
