"""The layer as the engine sees it: the promise layer, with parts of its own."""

from dataclasses import replace
from typing import get_args

from promisecheck.layers.combinator.blame import for_death
from promisecheck.layers.combinator.events import CombinatorEvent
from promisecheck.layers.combinator.generator import CombinatorGenerator
from promisecheck.layers.combinator.monitor.judge import judge
from promisecheck.layers.combinator.shapes.programs import RULES, budget, examples, shapes
from promisecheck.layers.combinator.simpler import simpler
from promisecheck.layers.combinator.steps import Combinator, CombinatorStep
from promisecheck.layers.combinator.traits import TRAITS
from promisecheck.layers.promise import layer as promise

METHODS = (*get_args(Combinator), "finally")

LAYER = replace(
    promise.LAYER,
    name="combinator",
    rules=RULES,
    step_type=CombinatorStep,
    event_type=CombinatorEvent,
    features={**promise.LAYER.features, **{name: name for name in METHODS}},
    needs_one_of=frozenset(METHODS),
    lacking="combinators and no finally",
    traits=TRAITS,
    builds_on=("promise",),
    budget=budget,
    generator=CombinatorGenerator,
    examples=examples,
    shapes=shapes,
    simpler=simpler,
    monitor=judge,
    blame=for_death,
)
