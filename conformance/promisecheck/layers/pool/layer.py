"""The layer as the engine sees it."""

from promisecheck.layers.pool import events, monitor, rules, shapes, steps, traits
from promisecheck.layers.pool.generator import PoolGenerator
from promisecheck.layers.pool.simpler import simpler
from promisecheck.model.layer import Layer
from promisecheck.model.rule import rules_in
from promisecheck.model.trace import events_in

LAYER = Layer(
    name="pool",
    rules=rules_in(rules),
    step_type=steps.PoolStep,
    event_type=events_in(events),
    features={
        "functions": "workers that run functions of the program",
        "home_thread": "choice of threads to complete on",
        "callbacks": "completion callbacks",
        "shutdown": "shutdown",
        "pool_cancel": "way to cancel a task",
    },
    needs_one_of=frozenset({"pool"}),
    lacking="thread pool",
    traits=traits.TRAITS,
    real_time=True,
    budget=lambda scope: 400,
    generator=PoolGenerator,
    examples=lambda scope: scope.examples(rules_in(rules)),
    shapes=shapes.shapes,
    simpler=simpler,
    small_programs=shapes.small_programs,
    with_cancels=shapes.with_cancels,
    cancels=lambda budget: max(budget // 2, 100),
    monitor=monitor.PoolMonitor.judge_run,
    blame=lambda program, scope: rules.LOOP_STAYS_LIVE,
    story=events.story,
)
