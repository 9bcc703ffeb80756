"""Rules on stray errors, size, cancellation and job counts."""

from promisecheck.layers.core.sizes import LARGEST
from promisecheck.layers.executor.steps import (
    Cancel,
    CountJobs,
    Deferred,
    Many,
    Reject,
    Resolve,
    yielding,
)
from promisecheck.model.rule import Profile, Rule

_WAITING = Deferred("p1"), yielding("p1")

NEVER_CRASHES = Rule(
    "executor.never-crashes",
    "Starting a body gives a promise, and the executor never throws, crashes or hangs.",
    "this specification",
    (*_WAITING, Resolve("p1", "1")),
    last_resort=True,
)
NO_STRAY_REJECTION = Rule(
    "executor.no-stray-rejection",
    "If the promise of each run has a handler, the executor leaves no rejection unhandled.",
    "this specification",
    (*_WAITING, Reject("p1", "error1")),
    needs=("reports",),
    optional=True,
)

MANY_YIELDS = Rule(
    "executor.many-yields",
    "A body may yield up to 20,000 times in a row.",
    "this specification",
    (Many("r1", "sequence", LARGEST),),
)
MANY_THUNKS = Rule(
    "executor.many-thunks",
    "A body may yield up to 20,000 thunks that call back at once.",
    "this specification",
    (Many("r1", "sequence", LARGEST, "thunk"),),
    needs=("thunks",),
    optional=True,
)
MANY_THENABLES = Rule(
    "executor.many-thenables",
    "A body may yield up to 20,000 thenables that answer at once.",
    "this specification",
    (Many("r1", "sequence", LARGEST, "thenable"),),
    needs=("thenables",),
    optional=True,
)
MANY_MEMBERS = Rule(
    "executor.many-members",
    "A yielded collection may have thousands of members.",
    "this specification",
    (Many("r1", "list", 4097, "pending"),),
    needs=("collections",),
    optional=True,
)
LONG_LINES_FINISH = Rule(
    "executor.long-lines-finish",
    "In a line of up to 1,000 runs, each waiting for the one before, the last gets its result.",
    "this specification",
    (Many("r1", "line", 1000, "pending"),),
)

CANCELLED_YIELD_RESUMES = Rule(
    "executor.cancelled-yield-resumes",
    "When a yielded promise is cancelled, an error is thrown in at the yield.",
    "this specification",
    (*_WAITING, Cancel("p1")),
    needs=("cancel",),
    optional=True,
)
CANCELLED_RUN_ENDS_QUIETLY = Rule(
    "executor.cancelled-run-ends-quietly",
    "Cancelling a run causes no uncaught error, and its promise is settled once its body ends.",
    "this specification",
    (*_WAITING, Resolve("p1", "1"), Cancel("r1")),
    needs=("cancel",),
    optional=True,
)

AWAIT_JOB_COUNT = Rule(
    "executor.await-job-count",
    "`await` takes one job for a plain value or a settled promise, and two for a thenable.",
    "ECMAScript, Await",
    (CountJobs(), *_WAITING, Resolve("p1", "1")),
    Profile.EXACT,
    needs=("await",),
    optional=True,
)
RETURN_JOB_COUNT = Rule(
    "executor.return-job-count",
    "The promise of an async function is resolved in the very job in which the body ends.",
    "ECMAScript, AsyncBlockStart",
    (CountJobs(), yielding()),
    Profile.EXACT,
    needs=("await",),
    optional=True,
)
