"""The layer as the engine sees it."""

from promisecheck.layers.promise.blame import for_death
from promisecheck.layers.promise.events import PromiseEvent
from promisecheck.layers.promise.generator.decoder import decoder
from promisecheck.layers.promise.monitor.judge import discover, judge, left_unusable, mismatches
from promisecheck.layers.promise.rules.index import RULES
from promisecheck.layers.promise.shapes.programs import examples, shapes
from promisecheck.layers.promise.simpler import simpler
from promisecheck.layers.promise.steps import PromiseStep
from promisecheck.layers.promise.traits import TRAITS, beyond_language
from promisecheck.model.layer import Layer

LAYER = Layer(
    name="promise",
    rules=RULES,
    step_type=PromiseStep,
    event_type=PromiseEvent,
    features={
        "then": "then method",
        "cancel": "cancellation",
        "executor": "constructor",
        "resolved": "Promise.resolve",
        "cast": "Promise.resolve",
        "rejected": "Promise.reject",
        "catch": "catch method",
        "reports": "reports of unhandled rejections",
        "late-reports": "reports of rejections that are handled late",
    },
    needs_one_of=frozenset({"deferred"}),
    lacking="promises",
    traits=TRAITS,
    budget=lambda scope: 5_400,
    generator=decoder,
    examples=examples,
    shapes=shapes,
    simpler=simpler,
    monitor=judge,
    blame=for_death,
    discover=discover,
    beyond_language=beyond_language,
    mismatches=mismatches,
    left_unusable=left_unusable,
)
