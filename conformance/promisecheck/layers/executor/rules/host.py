"""Rules on stray errors, size, cancellation and job counts."""

from promisecheck.layers.executor.rules.stating import AWAIT, SPEC, rule, yielding
from promisecheck.layers.executor.steps import Cancel, CountJobs, Deferred, Many, Reject, Resolve
from promisecheck.layers.sizes import LARGEST
from promisecheck.model.rule import Profile

LONGEST_LINE = 1000

_WAITING = Deferred("p1"), yielding("p1")

NEVER_CRASHES = rule(
    "never-crashes",
    SPEC,
    "Starting a body gives a promise, and the executor never throws, crashes or hangs.",
    *(*_WAITING, Resolve("p1", "1")),
    last_resort=True,
)
NO_STRAY_REJECTION = rule(
    "no-stray-rejection",
    SPEC,
    "If the promise of each run has a handler, the executor leaves no rejection unhandled.",
    *(*_WAITING, Reject("p1", "error1")),
    needs=("reports",),
)

MANY_YIELDS = rule(
    "many-yields",
    SPEC,
    "A body may yield 20,000 times in a row.",
    Many("r1", "sequence", LARGEST),
)
MANY_THUNKS = rule(
    "many-thunks",
    SPEC,
    "A body may yield 20,000 thunks that call back at once.",
    Many("r1", "sequence", LARGEST, "thunk"),
    needs=("thunks",),
)
MANY_THENABLES = rule(
    "many-thenables",
    SPEC,
    "A body may yield 20,000 thenables that answer at once.",
    Many("r1", "sequence", LARGEST, "thenable"),
    needs=("thenables",),
)
MANY_MEMBERS = rule(
    "many-members",
    SPEC,
    "A yielded collection may have thousands of members.",
    Many("r1", "list", 4097, "pending"),
    needs=("collections",),
)
LONG_LINES_FINISH = rule(
    "long-lines-finish",
    SPEC,
    "In a line of 1,000 runs, each waiting for the one before, the last gets its result.",
    Many("r1", "line", LONGEST_LINE, "pending"),
)

CANCELLED_YIELD_RESUMES = rule(
    "cancelled-yield-resumes",
    SPEC,
    "When a yielded promise is cancelled, an error is thrown in at the yield.",
    *(*_WAITING, Cancel("p1")),
    needs=("cancel",),
)
CANCELLED_RUN_ENDS_QUIETLY = rule(
    "cancelled-run-ends-quietly",
    SPEC,
    "Cancelling a run causes no uncaught error, and its promise is settled once its body ends.",
    *(*_WAITING, Resolve("p1", "1"), Cancel("r1")),
    needs=("cancel",),
)

AWAIT_JOB_COUNT = rule(
    "await-job-count",
    AWAIT,
    "`await` takes one job for a plain value or a settled promise, and two for a thenable.",
    *(CountJobs(), *_WAITING, Resolve("p1", "1")),
    needs=("await",),
    profile=Profile.EXACT,
)
RETURN_JOB_COUNT = rule(
    "return-job-count",
    "ECMAScript, AsyncBlockStart",
    "The promise of an async function is resolved in the very job in which the body ends.",
    *(CountJobs(), yielding()),
    needs=("await",),
    profile=Profile.EXACT,
)
