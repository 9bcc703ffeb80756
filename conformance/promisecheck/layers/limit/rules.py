"""The rules of the limit layer."""

from promisecheck.layers.limit.steps import (
    Batch,
    BatchKind,
    Cancel,
    Ending,
    Finish,
    Flood,
    Limiter,
    Release,
    Submit,
    Task,
)
from promisecheck.model.program import Idle, Program
from promisecheck.model.rule import Rule


def _limited(n: int, *tasks: Task) -> Program:
    calls = (Submit(f"p{index}", "limit1", task) for index, task in enumerate(tasks, 1))
    return Limiter("limit1", n), *calls


def _batch(kind: BatchKind, n: int, *tasks: Task) -> Batch:
    return Batch("p1", kind, n, tasks)


_T1, _T2, _T3 = Task("t1"), Task("t2"), Task("t3")
_OK_1, _OK_2 = Finish("t1", Ending("ok", "1")), Finish("t2", Ending("ok", "2"))
_FAIL_1, _FAIL_2 = Finish("t1", Ending("fail", "error1")), Finish("t2", Ending("fail", "error2"))
_CANCEL_2 = Finish("t2", Ending("cancel", "error2"))

NEVER_EXCEEDED = Rule(
    "limit.never-exceeded",
    "At no moment are more than `n` tasks running.",
    "this specification",
    (*_limited(1, _T1, _T2), Idle(), _OK_1, Submit("p3", "limit1", _T3)),
)
NO_IDLE_SLOT = Rule(
    "limit.no-idle-slot",
    "No slot stays free while a task waits.",
    "this specification",
    (_batch("parallel", 2, _T1, _T2, _T3), _OK_2),
)
STARTS_IN_ORDER = Rule(
    "limit.starts-in-order",
    "Tasks start in the order in which they were handed over.",
    "this specification",
    (*_limited(1, _T1, _T2, _T3), _OK_1),
)
STARTS_ONCE = Rule(
    "limit.starts-once",
    "No task is started twice.",
    "this specification",
    (*_limited(1, _T1, _T2), _OK_1, _OK_2),
)
WAITS_FOR_TASKS = Rule(
    "limit.waits-for-tasks",
    "A call stays pending until its tasks have ended, or one task of `parallel` has failed.",
    "this specification",
    (_batch("parallel", 2, _T1, _T2), _OK_2),
)
PASSES_OUTCOME = Rule(
    "limit.passes-outcome",
    "A call of a limiter settles as its task did, with the same value or reason.",
    "this specification",
    (*_limited(1, _T1, _T2), _OK_1, _FAIL_2),
    needs=("limiter",),
)
RESULTS_IN_INPUT_ORDER = Rule(
    "limit.results-in-input-order",
    "Once every task has fulfilled, `parallel` and `gather` give their results in input order.",
    "this specification",
    (_batch("parallel", 2, _T1, _T2), _OK_2, _OK_1),
    needs=("parallel",),
)
EMPTY_INPUT = Rule(
    "limit.empty-input",
    "Given no tasks, `parallel` and `gather` are fulfilled with an empty list.",
    "this specification",
    (_batch("parallel", 1),),
    needs=("parallel",),
)
FAILURE_REJECTS = Rule(
    "limit.failure-rejects",
    "When a task fails, `parallel` is rejected with that reason, and waits for no other.",
    "this specification",
    (_batch("parallel", 2, _T1, _T2), _FAIL_2),
    needs=("parallel",),
    last_resort=True,
)
GATHER_RECORDS_ERRORS = Rule(
    "limit.gather-records-errors",
    "`gather` is fulfilled whatever fails, with every error, even a falsy one, in its place.",
    "this specification",
    (_batch("gather", 2, _T1, _T2), _FAIL_2, _OK_1),
    needs=("gather",),
    last_resort=True,
)
FAILURE_FREES_SLOT = Rule(
    "limit.failure-frees-slot",
    "In a limiter and in `gather`, a task that fails gives up its slot, and the others still run.",
    "this specification",
    (*_limited(1, _T1, _T2), _FAIL_1),
    needs=("limiter",),
    last_resort=True,
)
HOLDS_AFTER_FAILURE = Rule(
    "limit.holds-after-failure",
    "The limit still holds after a task has failed.",
    "this specification",
    (*_limited(1, _T1, _T2, _T3), _FAIL_1),
    last_resort=True,
)
THROW_IS_FAILURE = Rule(
    "limit.throw-is-failure",
    "A task that throws is treated like one whose promise is rejected.",
    "this specification",
    (_batch("gather", 1, _T1, Task("t2", Ending("throw", "error2"))), _OK_1),
    last_resort=True,
)
NO_STRAY_REJECTION = Rule(
    "limit.no-stray-rejection",
    "Where all tasks fit in the slots, a caller who handles each call sees no unhandled rejection.",
    "this specification",
    (_batch("parallel", 3, _T1, _T2), _FAIL_1, _FAIL_2),
    needs=("reports",),
)
NO_STRAY_WHEN_FULL = Rule(
    "limit.no-stray-rejection-when-full",
    "Where tasks have to wait, a caller who handles each call sees no unhandled rejection either.",
    "this specification",
    (_batch("parallel", 1, _T1, _T2), _OK_1, _FAIL_2),
    needs=("reports",),
    last_resort=True,
)
NEVER_THROWS = Rule(
    "limit.never-throws",
    "A call returns a promise; nothing throws, raises an uncaught error or blocks the thread.",
    "this specification",
    (*_limited(1, _T1), _OK_1),
    last_resort=True,
)
MANY_TASKS = Rule(
    "limit.many-tasks",
    "The other rules hold for any number of tasks and of slots, and no stack overflows.",
    "this specification",
    (Flood("p1", "limiter", 2, 100), Idle(), Release("p1")),
    last_resort=True,
)

DEFAULT_LIMIT = Rule(
    "limit.default-limit",
    "Given no `n`, `parallel` and `gather` keep the limit that the `default_limit` trait declares.",
    "this specification",
    (Flood("p1", "parallel", None, 20),),
    needs=("default_limit",),
    optional=True,
    last_resort=True,
)
UNSTARTED_AS_DECLARED = Rule(
    "limit.unstarted-as-declared",
    "After `parallel` has failed, waiting tasks start or not as the `unstarted` trait declares.",
    "this specification",
    (_batch("parallel", 2, _T1, _T2, _T3, Task("t4")), _FAIL_1, Idle(), _OK_2),
    needs=("parallel", "unstarted"),
    optional=True,
    last_resort=True,
)
SIBLINGS_AS_DECLARED = Rule(
    "limit.siblings-as-declared",
    "After `parallel` has failed, running tasks go on or not as the `siblings` trait declares.",
    "this specification",
    (_batch("parallel", 2, _T1, _T2), Idle(), _FAIL_1),
    needs=("parallel", "siblings"),
    optional=True,
)

CANCEL_KEEPS_SLOTS = Rule(
    "limit.cancel-keeps-slots",
    "Cancelling a call or a task's promise neither loses a slot nor adds one.",
    "this specification",
    (*_limited(1, _T1, _T2, _T3), Idle(), Cancel("p2"), _OK_1),
    needs=("cancel",),
    optional=True,
    last_resort=True,
)
CANCEL_NEVER_HANGS = Rule(
    "limit.cancel-never-hangs",
    "A call that is cancelled, or whose task is, has settled once none of its tasks can go on.",
    "this specification",
    (*_limited(1, _T1, _T2), Idle(), Cancel("p2"), _OK_1, _OK_2),
    needs=("cancel",),
    optional=True,
    last_resort=True,
)
CANCEL_LOSES_NO_RESULT = Rule(
    "limit.cancel-loses-no-result",
    "Whatever is cancelled, a call is fulfilled only with one true result for each of its tasks.",
    "this specification",
    (_batch("parallel", 2, _T1, _T2), _OK_1, _CANCEL_2),
    needs=("cancel",),
    optional=True,
    last_resort=True,
)
CANCEL_SPARES_OTHERS = Rule(
    "limit.cancel-spares-others",
    "A task is cancelled only if its call is, or if another task of the same `parallel` failed.",
    "this specification",
    (*_limited(2, _T1, _T2), Idle(), Cancel("p2")),
    needs=("cancel",),
    optional=True,
)
GATHER_SURVIVES_CANCEL = Rule(
    "limit.gather-survives-cancel",
    "`gather` records a task whose promise is cancelled as an error, and goes on with the others.",
    "this specification",
    (_batch("gather", 2, _T1, _T2), Idle(), _CANCEL_2, Idle(), _OK_1),
    needs=("gather", "cancel"),
    optional=True,
    last_resort=True,
)
