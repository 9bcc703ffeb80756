"""Rules on living in a real process: reports of rejections, large sizes and crashes."""

from functools import partial

from promisecheck.layers.promise.steps import Chain, Deferred, Fan, Handler, Reject, Resolve, Then
from promisecheck.model.program import Idle
from promisecheck.model.rule import Profile, Rule

_on_reports = partial(Rule, source="Node.js, the event unhandledRejection", needs=("reports",))
_on_chains = partial(Rule, needs=("then",), last_resort=True)
_REJECTED = (Deferred("p1"), Reject("p1", "error1"))
_HANDLE = Then("p2", "p1", None, Handler("h1"))

UNHANDLED_IS_REPORTED = _on_reports(
    "promise.unhandled-is-reported",
    "Each rejected promise that still has no handler at idle is reported.",
    _REJECTED,
)
HANDLED_IS_NOT_REPORTED = _on_reports(
    "promise.handled-is-not-reported",
    "Only a promise that has no handler at the end of its turn is reported, and only once.",
    (*_REJECTED, _HANDLE),
)
REPORT_HAS_REASON = _on_reports(
    "promise.report-has-reason",
    "A report of a rejection carries the reason of its promise.",
    _REJECTED,
)
LATE_HANDLING_IS_REPORTED = Rule(
    "promise.late-handling-is-reported",
    "A report is taken back once, when its promise gets a handler after all.",
    (*_REJECTED, Idle(), _HANDLE),
    "Node.js, the event rejectionHandled",
    needs=("late-reports",),
)
LONG_CHAINS_SETTLE = _on_chains(
    "promise.long-chains-settle",
    "An outcome passes along a chain of up to 20,000 calls of `then`.",
    (Deferred("p1"), Chain("p2", "p1", "empty", 1025), Resolve("p1", "1")),
)
DEEP_ADOPTION_SETTLES = _on_chains(
    "promise.deep-adoption-settles",
    "An outcome passes through up to 20,000 promises that adopt one another.",
    (Deferred("p1"), Chain("p2", "p1", "resolve", 1025), Resolve("p1", "1")),
)
DEEP_THENABLES_SETTLE = _on_chains(
    "promise.deep-thenables-settle",
    "An outcome passes through up to 20,000 thenables that resolve with one another at once.",
    (Deferred("p1"), Chain("p2", "p1", "thenable", 1025), Resolve("p1", "1")),
    "this specification, after note 3.6 of Promises/A+",
)
MANY_HANDLERS_RUN = Rule(
    "promise.many-handlers-run",
    "Up to 20,000 handlers of one promise each run once, in order.",
    (Deferred("p1"), Fan("tally1", "p1", 1025), Resolve("p1", "1")),
    last_resort=True,
)
NEVER_CRASHES = Rule(
    "promise.never-crashes",
    "A finite program runs to its end: the implementation neither hangs, crashes nor throws at it.",
    (Deferred("p1"), Then("p2", "p1", Handler("h1")), Resolve("p1", "1")),
    "Promises/A+ 2.2, 2.3",
    Profile.APLUS,
)
NO_UNCAUGHT_ERROR = Rule(
    "promise.no-uncaught-error",
    "No error escapes from a job, unless that is how the target reports a rejection.",
    (Deferred("p1"), Then("p2", "p1", Handler("h1", throws="error1")), Resolve("p1", "1")),
)
