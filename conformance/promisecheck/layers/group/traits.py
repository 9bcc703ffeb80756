"""The ways in which task groups and cancellation differ."""

from promisecheck.layers.group import rules as r
from promisecheck.model.traits import Departure, Trait

CANCELLATION = Trait(
    "cancellation",
    "level",
    edge=Departure(r.CANCEL_COMES_ONCE, (r.CANCEL_REPEATS,), adds=(r.TIMEOUT_KEEPS_OUTER_CANCEL,)),
)
WOKEN_THEN_CANCELLED = Trait(
    "woken_then_cancelled", "returns", raises=Departure(r.CANCEL_WINS, (r.WAKE_UP_WINS,))
)
LATE_SPAWN = Trait(
    "late_spawn",
    "cancelled",
    refused=Departure(r.LATE_SPAWN_IS_REFUSED, (r.LATE_CHILD_IS_CANCELLED,)),
)
UNSTARTED_TASK = Trait(
    "unstarted_task",
    "started",
    dropped=Departure(r.CANCELLED_TASK_IS_DROPPED, (r.CANCELLED_TASK_STARTS,)),
)
LONE_ERROR = Trait(
    "lone_error", "grouped", bare=Departure(r.LONE_ERROR_IS_BARE, (r.ERRORS_KEEP_NESTING,))
)
CANCELLED_TIMEOUT = Trait(
    "cancelled_timeout",
    "quiet",
    raises=Departure(r.CANCELLED_TIMEOUT_RAISES, (r.CANCELLED_TIMEOUT_IS_QUIET,)),
)
SHIELD_HOLDS = Trait(
    "shield_holds", "outer", all=Departure(r.SHIELD_HOLDS_INNER, (r.SHIELD_SPARES_INNER,))
)

TRAITS = (
    CANCELLATION,
    WOKEN_THEN_CANCELLED,
    LATE_SPAWN,
    UNSTARTED_TASK,
    LONE_ERROR,
    CANCELLED_TIMEOUT,
    SHIELD_HOLDS,
)
