"""The ways in which pools differ."""

from promisecheck.layers.core.traits import START_ORDER
from promisecheck.model.traits import Trait

POOL_SIZE = Trait("pool_size", None, number=int)
TRAITS = (POOL_SIZE, START_ORDER)
