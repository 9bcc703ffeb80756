"""The limit layer, as the engine sees it."""

from typing import get_args

from promisecheck.layers.limit import blame, events, rules, steps, traits
from promisecheck.layers.limit.generator import LimitGenerator
from promisecheck.layers.limit.monitor.judge import LimitMonitor
from promisecheck.layers.limit.shapes import cancels, fixed
from promisecheck.layers.limit.simpler import simpler
from promisecheck.model.layer import Layer
from promisecheck.model.rule import rules_in
from promisecheck.model.trace import ReportEvent, events_in

LAYER = Layer(
    name="limit",
    rules=rules_in(rules),
    step_type=steps.LimitStep,
    event_type=events_in(events) | ReportEvent,
    features={
        "cancel": "cancellation",
        "reports": "reports of unhandled rejections",
        **{trait.name: f"{trait.name} trait" for trait in traits.TRAITS},
    },
    needs_one_of=frozenset(get_args(steps.Kind)),
    lacking="parallel, gather or limiter",
    traits=traits.TRAITS,
    budget=lambda scope: 3_000 // (1 + (traits.LIMITER_SIZE.of(scope) or 0) // 20),
    generator=LimitGenerator,
    examples=fixed.examples,
    shapes=fixed.shapes,
    simpler=simpler,
    small_programs=cancels.small_programs,
    with_cancels=cancels.with_cancels,
    cancels=lambda budget: max(budget // 3, 600),
    monitor=LimitMonitor.judge_run,
    blame=blame.for_death,
    discover=fixed.discover,
    times_out=fixed.times_out,
)
