"""Rules on how a body starts, waits for promises and ends."""

from promisecheck.layers.executor.steps import Deferred, Reject, Resolve, Start, Yield, yielding
from promisecheck.model.rule import Rule

_P1, _P2 = Deferred("p1"), Deferred("p2")

STARTS_AT_ONCE = Rule(
    "executor.starts-at-once",
    "A body runs once, and up to its first yield before the call that starts it returns.",
    "co; ECMAScript, async functions",
    (Start("r1"),),
)
RETURN_FULFILS = Rule(
    "executor.return-fulfils",
    "When a body returns a value that is no thenable, its promise is fulfilled with that value.",
    "co; ECMAScript, async functions",
    (Start("r1", returns="1"),),
)
THROW_REJECTS = Rule(
    "executor.throw-rejects",
    "When a body throws, its promise is rejected with what it threw.",
    "co; ECMAScript, async functions",
    (Start("r1", throws="error1"),),
)
VALUES_SENT_IN = Rule(
    "executor.values-sent-in",
    "When a yielded promise is fulfilled, the body resumes with its value.",
    "co; ECMAScript, async functions",
    (_P1, yielding("p1"), Resolve("p1", "1")),
)
REJECTIONS_THROWN_IN = Rule(
    "executor.rejections-thrown-in",
    "When a yielded promise is rejected, its reason, whatever that is, is thrown in at the yield.",
    "co; ECMAScript, async functions",
    (_P1, yielding("p1"), Reject("p1", "error1")),
)
WAITS = Rule(
    "executor.waits",
    "A body does not resume while what it yielded is pending.",
    "co; ECMAScript, async functions",
    (_P1, yielding("p1")),
)
PENDING_UNTIL_END = Rule(
    "executor.pending-until-end",
    "The promise of a run stays pending until its body has ended.",
    "co; ECMAScript, async functions",
    (_P1, yielding("p1")),
)
RESUMES_LATER = Rule(
    "executor.resumes-later",
    "A promise resumes a body in a later job, never inside a call that the program makes.",
    "co; ECMAScript, async functions",
    (_P1, Resolve("p1", "1"), yielding("p1")),
    needs=("promise-like",),
    optional=True,
)
GOES_ON_AFTER_ERROR = Rule(
    "executor.goes-on-after-error",
    "After an error was thrown in, a body may yield again, in a `catch` or a `finally` block.",
    "co; ECMAScript, async functions",
    (_P1, _P2, yielding("p1", "p2"), Reject("p1", "error1"), Resolve("p2", "2")),
    last_resort=True,
)
RETURNED_PROMISE_ADOPTED = Rule(
    "executor.returned-promise-adopted",
    "When a body returns a promise or thenable, the promise of the run adopts it.",
    "co; ECMAScript, async functions",
    (_P1, Start("r1", returns="p1"), Reject("p1", "error1")),
    needs=("promise-like",),
    optional=True,
)
WRAP_PASSES_ARGUMENTS = Rule(
    "executor.wrap-passes-arguments",
    "A wrapped function starts its body when it is called, with the very arguments of the call.",
    "co",
    (Start("r1", via="wrap", arguments=("1", "2")),),
    needs=("wrap",),
)
WRAP_IS_REUSABLE = Rule(
    "executor.wrap-is-reusable",
    "Each call of a wrapped function is a run of its own.",
    "co",
    (
        _P1,
        Start("r1", (Yield("p1"),), "1", via="shared"),
        Start("r2", (), "2", via="shared"),
        Resolve("p1", "3"),
    ),
    needs=("wrap",),
    last_resort=True,
)
