"""The rules of the pool layer."""

from typing import Any

from promisecheck.layers.pool.steps import Cancel, Ending, Many, Release, Shutdown, Submit
from promisecheck.model.program import Idle, Step
from promisecheck.model.rule import Rule

_SPEC = "this specification"
_LIBUV = "libuv, Thread pool work scheduling"
_FULL = Many("t1", 4)


def _rule(
    name: str, claim: str, source: str, *example: Step, feature: str = "", **options: Any
) -> Rule:
    """A rule that needs a feature is left out for the pools and languages that lack it."""
    needs = (feature,) if feature else ()
    return Rule(
        f"pool.{name}", claim, source, example, needs=needs, optional=bool(needs), **options
    )


RESULT_IS_DELIVERED = _rule(
    "result-is-delivered",
    "When work returns, its task is fulfilled with that very value, and not before.",
    _SPEC,
    Submit("t1"),
)
ERROR_IS_DELIVERED = _rule(
    "error-is-delivered",
    "When work throws, its task is rejected with that very error.",
    _SPEC,
    Submit("t1", "error"),
    last_resort=True,
)
EXACTLY_ONCE = _rule(
    "exactly-once", "No work runs twice, and no task completes twice.", _SPEC, Submit("t1")
)
WORK_OFF_LOOP = _rule(
    "work-off-loop",
    "Work runs on a worker, never on the loop's thread.",
    _LIBUV,
    Submit("t1"),
    feature="functions",
)
COMPLETES_ON_LOOP = _rule(
    "completes-on-loop",
    "A completion callback runs on the loop's thread.",
    _LIBUV,
    Submit("t1"),
    feature="home_thread",
)
BOUND_IS_REACHED = _rule(
    "bound-is-reached",
    "No task waits while fewer than the pool's size are running.",
    _SPEC,
    _FULL,
)
NEVER_EXCEEDED = _rule(
    "never-exceeded",
    "No more tasks run at once than the pool's size.",
    _LIBUV,
    Many("t1", 5),
)
STARTS_IN_ORDER = _rule(
    "starts-in-order",
    "Waiting tasks get a worker in the order in which they were submitted.",
    _SPEC,
    *(Many("t1", 6), Idle(), Release("t1", 0)),
)
LOOP_STAYS_LIVE = _rule(
    "loop-stays-live",
    "Submitting never blocks, and the loop goes on while every worker is blocked.",
    _SPEC,
    Many("t1", 5),
)
ERROR_AS_RESULT = _rule(
    "returned-error-is-a-result",
    "An exception that work returns is a result like any other.",
    _SPEC,
    Submit("t1", "error_value"),
    feature="functions",
    last_resort=True,
)
FALSY_ERROR = _rule(
    "falsy-error-is-delivered",
    "An error that is falsy rejects its task like any other.",
    _SPEC,
    Submit("t1", "falsy_error"),
    feature="functions",
    last_resort=True,
)
STOP_ITERATION = _rule(
    "stop-iteration-is-delivered",
    "Work that raises StopIteration rejects its task, with that error or one that stands for it.",
    _SPEC,
    Submit("t1", "stop_iteration"),
    feature="functions",
    last_resort=True,
)
BASE_EXCEPTION = _rule(
    "base-exception-is-delivered",
    "Work that raises SystemExit rejects its task like any other.",
    _SPEC,
    Submit("t1", "system_exit"),
    feature="functions",
    last_resort=True,
)
CALLBACK_ERROR = _rule(
    "callback-error-is-isolated",
    "When a completion callback throws, the other tasks still run and complete.",
    _SPEC,
    *(Submit("t1", quick=True, throws=True), Idle(), Submit("t2")),
    feature="callbacks",
    last_resort=True,
)
SHUTDOWN = _rule(
    "shutdown-loses-nothing",
    "Tasks submitted before a shutdown still run and complete.",
    _SPEC,
    *(Many("t1", 5), Shutdown()),
    feature="shutdown",
    last_resort=True,
)
CANCELLED_COMPLETES = _rule(
    "cancelled-task-completes",
    "A cancelled task still completes: with its own outcome, or with an error.",
    _SPEC,
    *(_FULL, Submit("t2"), Idle(), Cancel("t2")),
    feature="pool_cancel",
    last_resort=True,
)
CANCEL_SPARES_OTHERS = _rule(
    "cancel-spares-others",
    "Cancelling a task costs the pool no worker, and no other task its outcome.",
    _SPEC,
    *(Many("t1", 6), Idle(), Cancel("t1", 4), Release("t1", 0)),
    feature="pool_cancel",
    last_resort=True,
)

DELIVERY: dict[Ending, Rule] = {
    "value": RESULT_IS_DELIVERED,
    "none": RESULT_IS_DELIVERED,
    "falsy_value": RESULT_IS_DELIVERED,
    "error_value": ERROR_AS_RESULT,
    "error": ERROR_IS_DELIVERED,
    "falsy_error": FALSY_ERROR,
    "stop_iteration": STOP_ITERATION,
    "system_exit": BASE_EXCEPTION,
}
