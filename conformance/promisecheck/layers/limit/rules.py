"""The rules of the limit layer."""

from promisecheck.layers.limit import steps as s
from promisecheck.model.program import Idle, Program
from promisecheck.model.rule import Rule, only_with


def limited(n: int, *tasks: s.Task) -> Program:
    calls = (s.Submit(f"p{index}", "limit1", task) for index, task in enumerate(tasks, 1))
    return s.Limiter("limit1", n), *calls


def _batch(kind: s.BatchKind, n: int, *tasks: s.Task) -> s.Batch:
    return s.Batch("p1", kind, n, tasks)


_T1, _T2, _T3 = s.Task("t1"), s.Task("t2"), s.Task("t3")
_OK_1, _OK_2 = s.Finish("t1", s.Ending("ok", "1")), s.Finish("t2", s.Ending("ok", "2"))
_FAIL_1 = s.Finish("t1", s.Ending("fail", "error1"))
_FAIL_2 = s.Finish("t2", s.Ending("fail", "error2"))
_CANCEL_2 = s.Finish("t2", s.Ending("cancel", "error2"))

NEVER_EXCEEDED = Rule(
    "limit.never-exceeded",
    "At no moment are more than `n` tasks running.",
    (*limited(1, _T1, _T2), Idle(), _OK_1, s.Submit("p3", "limit1", _T3)),
)
NO_IDLE_SLOT = Rule(
    "limit.no-idle-slot",
    "No slot stays free while a task waits.",
    (_batch("parallel", 2, _T1, _T2, _T3), _OK_2),
)
STARTS_IN_ORDER = Rule(
    "limit.starts-in-order",
    "Tasks start in the order in which they were handed over.",
    (*limited(1, _T1, _T2, _T3), _OK_1),
)
STARTS_ONCE = Rule(
    "limit.starts-once",
    "No task is started twice.",
    (*limited(1, _T1, _T2), _OK_1, _OK_2),
)
WAITS_FOR_TASKS = Rule(
    "limit.waits-for-tasks",
    "A call stays pending until its tasks have ended, or one task of `parallel` has failed.",
    (_batch("parallel", 2, _T1, _T2), _OK_2),
)
PASSES_OUTCOME = Rule(
    "limit.passes-outcome",
    "A call of a limiter settles as its task did, with the same value or reason.",
    (*limited(1, _T1, _T2), _OK_1, _FAIL_2),
    needs=("limiter",),
)
RESULTS_IN_INPUT_ORDER = Rule(
    "limit.results-in-input-order",
    "Once every task has fulfilled, `parallel` and `gather` give their results in input order.",
    (_batch("parallel", 2, _T1, _T2), _OK_2, _OK_1),
    needs=("parallel",),
)
EMPTY_INPUT = Rule(
    "limit.empty-input",
    "Given no tasks, `parallel` and `gather` are fulfilled with an empty list.",
    (_batch("parallel", 1),),
    needs=("parallel",),
)
FAILURE_REJECTS = Rule(
    "limit.failure-rejects",
    "When a task fails, `parallel` is rejected with that reason, and waits for no other.",
    (_batch("parallel", 2, _T1, _T2), _FAIL_2),
    needs=("parallel",),
    last_resort=True,
)
GATHER_RECORDS_ERRORS = Rule(
    "limit.gather-records-errors",
    "`gather` is fulfilled whatever fails, with every error, even a falsy one, in its place.",
    (_batch("gather", 2, _T1, _T2), _FAIL_2, _OK_1),
    needs=("gather",),
    last_resort=True,
)
FAILURE_FREES_SLOT = Rule(
    "limit.failure-frees-slot",
    "In a limiter and in `gather`, a task that fails gives up its slot, and the others still run.",
    (*limited(1, _T1, _T2), _FAIL_1),
    needs=("limiter",),
    last_resort=True,
)
HOLDS_AFTER_FAILURE = Rule(
    "limit.holds-after-failure",
    "The limit still holds after a task has failed.",
    (*limited(1, _T1, _T2, _T3), _FAIL_1),
    last_resort=True,
)
THROW_IS_FAILURE = Rule(
    "limit.throw-is-failure",
    "A task that throws is treated like one whose promise is rejected.",
    (_batch("gather", 1, _T1, s.Task("t2", s.Ending("throw", "error2"))), _OK_1),
    last_resort=True,
)
NO_STRAY_REJECTION = Rule(
    "limit.no-stray-rejection",
    "Where all tasks fit in the slots, a caller who handles each call sees no unhandled rejection.",
    (_batch("parallel", 3, _T1, _T2), _FAIL_1, _FAIL_2),
    needs=("reports",),
)
NO_STRAY_WHEN_FULL = Rule(
    "limit.no-stray-rejection-when-full",
    "Where tasks have to wait, a caller who handles each call sees no unhandled rejection either.",
    (_batch("parallel", 1, _T1, _T2), _OK_1, _FAIL_2),
    needs=("reports",),
    last_resort=True,
)
NEVER_THROWS = Rule(
    "limit.never-throws",
    "A call returns a promise; nothing throws, raises an uncaught error or blocks the thread.",
    (*limited(1, _T1), _OK_1),
    last_resort=True,
)
MANY_TASKS = Rule(
    "limit.many-tasks",
    "The other rules hold for any number of tasks and of slots, and no stack overflows.",
    (s.Flood("p1", "limiter", 2, 100), Idle(), s.Release("p1")),
    last_resort=True,
)

FAILURES_IN_A_GROUP = only_with("parallel", "parallel_failure")(
    "limit.failures-in-a-group",
    "Once a task has failed and none runs, `parallel` has been rejected with a group of its tasks' "
    "reasons, each once, as the `parallel_failure` trait declares.",
    (_batch("parallel", 2, _T1, _T2), Idle(), _FAIL_1, _FAIL_2),
    last_resort=True,
)
DEFAULT_LIMIT = only_with("default_limit")(
    "limit.default-limit",
    "Given no `n`, `parallel` and `gather` keep the limit that the `default_limit` trait declares.",
    (s.Flood("p1", "parallel", None, 20),),
    last_resort=True,
)
UNSTARTED_AS_DECLARED = only_with("parallel", "unstarted")(
    "limit.unstarted-as-declared",
    "After `parallel` has failed, waiting tasks start or not as the `unstarted` trait declares.",
    (_batch("parallel", 2, _T1, _T2, _T3, s.Task("t4")), _FAIL_1, Idle(), _OK_2),
    last_resort=True,
)
SIBLINGS_AS_DECLARED = only_with("parallel", "siblings")(
    "limit.siblings-as-declared",
    "After `parallel` has failed, running tasks go on or not as the `siblings` trait declares.",
    (_batch("parallel", 2, _T1, _T2), Idle(), _FAIL_1),
)

CANCEL_KEEPS_SLOTS = only_with("cancel")(
    "limit.cancel-keeps-slots",
    "Cancelling a call or a task's promise neither loses a slot nor adds one.",
    (*limited(1, _T1, _T2, _T3), Idle(), s.Cancel("p2"), _OK_1),
    last_resort=True,
)
CANCEL_NEVER_HANGS = only_with("cancel")(
    "limit.cancel-never-hangs",
    "A call that is cancelled, or whose task is, has settled once none of its tasks can go on.",
    (*limited(1, _T1, _T2), Idle(), s.Cancel("p2"), _OK_1, _OK_2),
    last_resort=True,
)
CANCEL_LOSES_NO_RESULT = only_with("cancel")(
    "limit.cancel-loses-no-result",
    "Whatever is cancelled, a call is fulfilled only with one true result for each of its tasks.",
    (_batch("parallel", 2, _T1, _T2), _OK_1, _CANCEL_2),
    last_resort=True,
)
CANCEL_SPARES_OTHERS = only_with("cancel")(
    "limit.cancel-spares-others",
    "A task is cancelled only if its call is, or if another task of the same `parallel` failed.",
    (*limited(2, _T1, _T2), Idle(), s.Cancel("p2")),
)
GATHER_SURVIVES_CANCEL = only_with("gather", "cancel")(
    "limit.gather-survives-cancel",
    "`gather` records a task whose promise is cancelled as an error, and goes on with the others.",
    (_batch("gather", 2, _T1, _T2), Idle(), _CANCEL_2, Idle(), _OK_1),
    last_resort=True,
)
