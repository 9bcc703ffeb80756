"""The layer as the engine sees it."""

from promisecheck.layers.pool import blame, events, monitor, rules, shapes, steps, traits
from promisecheck.layers.pool.generator import PoolGenerator
from promisecheck.layers.pool.simpler import simpler
from promisecheck.model.layer import Layer
from promisecheck.model.rule import rules_in

LAYER = Layer(
    name="pool",
    rules=rules_in(rules),
    step_type=steps.PoolStep,
    event_type=events.PoolEvent,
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
    examples=shapes.examples,
    shapes=shapes.shapes,
    simpler=simpler,
    monitor=monitor.judge,
    blame=blame.for_death,
    story=events.story,
)
