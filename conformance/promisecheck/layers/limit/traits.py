"""The traits of the limit layer."""

from promisecheck.layers.core.traits import START_ORDER
from promisecheck.layers.limit import rules
from promisecheck.model.traits import Departure, Trait

DEFAULT_LIMIT = Trait("default_limit", None, number=int)
UNSTARTED = Trait("unstarted", None, "started", "dropped")
SIBLINGS = Trait("siblings", None, "continue", "cancelled")
GATHER_RESULTS = Trait("gather_results", "records", "bare")
LIMITER_SIZE = Trait("limiter_size", None, number=int)
_GROUPS = Departure(rules.FAILURES_IN_A_GROUP, replaces=(rules.FAILURE_REJECTS,))
PARALLEL_FAILURE = Trait("parallel_failure", "first", group=_GROUPS, group_if_several=_GROUPS)

TRAITS = (
    DEFAULT_LIMIT, LIMITER_SIZE, UNSTARTED, SIBLINGS, START_ORDER, GATHER_RESULTS, PARALLEL_FAILURE,
)  # fmt: skip
