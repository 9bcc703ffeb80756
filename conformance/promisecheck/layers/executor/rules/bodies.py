"""Rules on how a body starts, waits for promises and ends."""

from promisecheck.layers.executor.rules.stating import BOTH, CO, rule, yielding
from promisecheck.layers.executor.steps import Deferred, Reject, Resolve, Start, Yield

_P1, _P2 = Deferred("p1"), Deferred("p2")

STARTS_AT_ONCE = rule(
    "starts-at-once",
    BOTH,
    "A body runs once, and up to its first yield before the call that starts it returns.",
    Start("r1"),
)
RETURN_FULFILS = rule(
    "return-fulfils",
    BOTH,
    "When a body returns a value that is no thenable, its promise is fulfilled with that value.",
    Start("r1", returns="1"),
)
THROW_REJECTS = rule(
    "throw-rejects",
    BOTH,
    "When a body throws, its promise is rejected with what it threw.",
    Start("r1", throws="error1"),
)
VALUES_SENT_IN = rule(
    "values-sent-in",
    BOTH,
    "When a yielded promise is fulfilled, the body resumes with its value.",
    *(_P1, yielding("p1"), Resolve("p1", "1")),
)
REJECTIONS_THROWN_IN = rule(
    "rejections-thrown-in",
    BOTH,
    "When a yielded promise is rejected, its reason, whatever that is, is thrown in at the yield.",
    *(_P1, yielding("p1"), Reject("p1", "error1")),
)
WAITS = rule(
    "waits",
    BOTH,
    "A body does not resume while what it yielded is pending.",
    *(_P1, yielding("p1")),
)
PENDING_UNTIL_END = rule(
    "pending-until-end",
    BOTH,
    "The promise of a run stays pending until its body has ended.",
    *(_P1, yielding("p1")),
)
RESUMES_LATER = rule(
    "resumes-later",
    BOTH,
    "A promise resumes a body in a later job, never inside a call that the program makes.",
    *(_P1, Resolve("p1", "1"), yielding("p1")),
    needs=("promise-like",),
)
GOES_ON_AFTER_ERROR = rule(
    "goes-on-after-error",
    BOTH,
    "After an error was thrown in, a body may yield again, in a `catch` or a `finally` block.",
    *(_P1, _P2, yielding("p1", "p2"), Reject("p1", "error1"), Resolve("p2", "2")),
    last_resort=True,
)
RETURNED_PROMISE_ADOPTED = rule(
    "returned-promise-adopted",
    BOTH,
    "When a body returns a promise or thenable, the promise of the run adopts it.",
    *(_P1, Start("r1", returns="p1"), Reject("p1", "error1")),
    needs=("promise-like",),
)
WRAP_PASSES_ARGUMENTS = rule(
    "wrap-passes-arguments",
    CO,
    "A wrapped function starts its body when it is called, with the very arguments of the call.",
    Start("r1", via="wrap", arguments=("1", "2")),
    needs=("wrap",),
)
WRAP_IS_REUSABLE = rule(
    "wrap-is-reusable",
    CO,
    "Each call of a wrapped function is a run of its own.",
    *(_P1, Start("r1", (Yield("p1"),), "1", via="shared"), Start("r2", (), "2", via="shared")),
    Resolve("p1", "3"),
    needs=("wrap",),
    last_resort=True,
)
