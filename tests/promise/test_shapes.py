"""The fixed shapes are valid programs, and reach the faults that random programs do not."""

from collections import Counter
from functools import cache
from random import Random

import faults as subtle_faults
import pytest

from promise.searching import BOTH
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import nodes
from support import open_driver, scope_of


@cache
def fixed_programs(name):
    layer = LAYERS[name]
    with open_driver("node", layer) as driver:
        scope = scope_of(driver, layer)
    return list(layer.examples(scope)), list(layer.sizes(scope, Random(0)))


@pytest.mark.parametrize("name", BOTH)
def test_a_default_run_has_room_for_every_fixed_shape(name):
    _, shapes = fixed_programs(name)
    assert len(shapes) <= LAYERS[name].programs


@pytest.mark.parametrize("name", BOTH)
def test_no_fixed_program_declares_a_name_twice(name):
    examples, shapes = fixed_programs(name)
    for program in examples + shapes:
        names = Counter(node.id for node in nodes(program) if hasattr(node, "id"))
        assert set(names.values()) <= {1}, (names.most_common(1), program)


@pytest.mark.parametrize(
    ("name", "most_steps"),
    [("depth-leaks-on-throw", 100), ("queued-thenable-reads-then-again", 8)],
)
def test_a_fault_that_builds_up_has_a_reproducer(name, most_steps):
    fault = next(fault for fault in subtle_faults.FAULTS if fault.name == name)
    score = subtle_faults.score(fault, seed=0)
    assert score.reproduces
    assert score.steps <= most_steps
