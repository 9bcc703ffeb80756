"""The promise layer: states, handlers and adoption."""

from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse
from random import Random
from types import MappingProxyType
from typing import Any

from promisecheck.layers.choices import with_odd_values
from promisecheck.layers.monitor import fault
from promisecheck.layers.promise import events, shapes, steps
from promisecheck.layers.promise.generator import PromiseGenerator
from promisecheck.layers.promise.job_order import JobOrderMonitor
from promisecheck.layers.promise.monitor import CHAIN_RULES, PromiseMonitor
from promisecheck.layers.promise.rules import RULES, adoption, host
from promisecheck.layers.promise.simpler import simpler
from promisecheck.model.layer import Decoder, Layer, Scope
from promisecheck.model.program import Node, Program, nodes, weight
from promisecheck.model.rule import Judgement, Profile, Rule
from promisecheck.model.trace import Crashed, Hung, Trace, Uncaught

FEATURE_SHOWN_BY = {
    events.Unhandled: "reports",
    events.HandledLate: "late-reports",
    Uncaught: "throws-unhandled",
}


class PromiseLayer(Layer):
    name = "promise"
    rules = RULES
    step_type: Any = steps.PromiseStep
    event_type: Any = events.PromiseEvent
    features = MappingProxyType(
        {
            "executor": "constructor",
            "resolved": "Promise.resolve",
            "cast": "Promise.resolve",
            "rejected": "Promise.reject",
            "catch": "catch method",
            "reports": "reports of unhandled rejections",
            "late-reports": "reports of rejections that are handled late",
        }
    )
    needs_one_of = frozenset({"deferred"})
    lacking = "promises"
    programs = 10_000

    monitor = PromiseMonitor
    job_order_monitor = JobOrderMonitor

    def decoder(self, scope: Scope) -> Decoder:
        return PromiseGenerator(scope)

    def judge(self, program: Program, trace: Trace, scope: Scope) -> Judgement:
        if isinstance(trace[0], Crashed | Hung):
            return Judgement([fault(self.culprit(program), trace[0]).violation], set())
        monitor = self.monitor(scope)
        judgement = monitor.judge(trace)
        if scope.profile is not Profile.EXACT or not monitor.complete or monitor.derailed:
            return judgement
        exact = self.job_order_monitor(scope).judge(trace)
        return Judgement(
            judgement.violations + exact.violations, judgement.exercised | exact.exercised
        )

    def culprit(self, program: Program) -> Rule:
        """The rule to blame for a program that left no trace."""
        for node in nodes(program):
            match node:
                case steps.Chain():
                    return CHAIN_RULES[node.link]
                case steps.Fan():
                    return host.MANY_HANDLERS_RUN
                case steps.Resolve() if _leads_to(program, node.value, node.promise):
                    return adoption.SELF_RESOLVE_REJECTS
                case steps.Then() if any(
                    isinstance(handler, steps.Handler)
                    and _leads_to(program, handler.returns, node.id)
                    for handler in (node.on_fulfilled, node.on_rejected)
                ):
                    return adoption.SELF_RETURN_REJECTS
        return self.monitor.crash_rule

    def discover(self, run: Callable[[Program], Trace]) -> Iterator[str]:
        for event in run(host.LATE_HANDLING_IS_REPORTED.example):
            if feature := FEATURE_SHOWN_BY.get(type(event)):
                yield feature

    def examples(self, scope: Scope) -> list[Program]:
        plain = list(super().examples(scope))
        small = (example for example in plain if weight(example) < 20)
        varied = (variant for example in small for variant in with_odd_values(example, scope))
        return [*plain, *filterfalse(_passes_function_as_junk, varied)]

    def left_unusable(self, trace: Trace) -> bool:
        """An error that escapes from a job queue can stop it for good, and then no probe runs."""
        probe = trace[-1]
        answered = isinstance(probe, events.Probed) and any(probe.outcomes.values())
        return not answered and super().left_unusable(trace)

    def sizes(self, scope: Scope, random: Random) -> Iterable[Program]:
        return shapes.programs(random)

    def simpler(self, node: Node, scope: Scope) -> Iterable[Node]:
        return simpler(node, scope)


def _passes_function_as_junk(program: Program) -> bool:
    thens = (node for node in nodes(program) if isinstance(node, steps.Then))
    return any(str(then.on_fulfilled).startswith("function") for then in thens)


def _leads_to(program: Program, value: str, promise: str) -> bool:
    """Whether `value` is the promise, or a thenable that resolves with it."""
    return value == promise or steps.Answer(value, "resolve", promise) in nodes(program)


LAYER = PromiseLayer()
