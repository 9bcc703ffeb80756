"""The layer as the engine sees it."""

from promisecheck.layers.loop import blame, events, monitor, rules, shapes, steps, traits
from promisecheck.layers.loop.generator import LoopGenerator
from promisecheck.layers.loop.simpler import simpler
from promisecheck.model.layer import Layer
from promisecheck.model.rule import rules_in

LAYER = Layer(
    name="loop",
    rules=rules_in(rules),
    step_type=steps.LoopStep,
    event_type=events.LoopEvent,
    features={
        "soon": "immediates",
        "job": "queue of jobs",
        "from_thread": "way in from other threads",
        "overdue_timers=by-deadline": "declared order of overdue timers",
        "infinite_delay": "declared meaning of an infinite delay",
    },
    needs_one_of=frozenset({"loop"}),
    lacking="loop",
    traits=traits.TRAITS,
    real_time=True,
    budget=lambda scope: 1_200,
    generator=LoopGenerator,
    examples=shapes.examples,
    shapes=shapes.shapes,
    simpler=simpler,
    monitor=monitor.judge,
    blame=blame.for_death,
    story=events.story,
)
