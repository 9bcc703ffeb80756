"""A seeded sample of benchmarks/agreement.py."""

import pytest
from agreement import disagreements

from promisecheck.layers.registry import LAYERS


@pytest.mark.parametrize("layer", ["promise", "combinator"])
def test_the_reference_gives_the_same_trace_as_v8(layer):
    assert list(disagreements(LAYERS[layer], count=700, seed=1)) == []
