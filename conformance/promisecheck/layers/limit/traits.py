"""The traits of the limit layer."""

from promisecheck.layers.core.traits import START_ORDER
from promisecheck.model.traits import Trait

DEFAULT_LIMIT = Trait("default_limit", None, number=int)
UNSTARTED = Trait("unstarted", None, "started", "dropped")
SIBLINGS = Trait("siblings", None, "continue", "cancelled")
GATHER_RESULTS = Trait("gather_results", "records", "bare")

TRAITS = (DEFAULT_LIMIT, UNSTARTED, SIBLINGS, START_ORDER, GATHER_RESULTS)
