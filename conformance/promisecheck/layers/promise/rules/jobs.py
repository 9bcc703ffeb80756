"""Rules on ECMAScript's exact job order."""

from functools import partial

from promisecheck.layers.promise.steps import Deferred, Handler, Resolve, Then, answering
from promisecheck.model.program import Name
from promisecheck.model.rule import Profile, Rule

_exact = partial(Rule, profile=Profile.EXACT, needs=("then",))
_of_adoption = partial(_exact, source="ECMAScript, NewPromiseResolveThenableJob", last_resort=True)


def _then(promise: Name, of: Name, handler: Name) -> Then:
    return Then(promise, of, Handler(handler))


_IN_A_ROW = (_then("p8", "p7", "h7"), _then("p9", "p8", "h8"), _then("p10", "p9", "h9"))
RULER = (Deferred("p7"), Resolve("p7", "7"), *_IN_A_ROW)
"""Three handlers, one job apart, to measure other jobs against."""
_TWO, _FIRST = (Deferred("p1"), Deferred("p2")), _then("p3", "p1", "h1")
_TWO_FULFILLED = (*_TWO, Resolve("p1", "1"), Resolve("p2", "2"))

JOBS_IN_CALL_ORDER = _exact(
    "promise.jobs-in-call-order",
    "Jobs that one stretch of code queues run in that order, whichever promises they are for.",
    (*_TWO_FULFILLED, _FIRST, _then("p4", "p2", "h2"), _then("p5", "p1", "h3")),
    "ECMAScript, HostEnqueuePromiseJob",
)
CHAINS_INTERLEAVE = _exact(
    "promise.chains-interleave",
    "Each link of a chain is one job at the back of the queue, so chains advance in step.",
    (*_TWO_FULFILLED, _FIRST, _then("p4", "p3", "h2"), _then("p5", "p2", "h3")),
    "ECMAScript, NewPromiseReactionJob",
    last_resort=True,
)
ADOPTION_TAKES_TWO_JOBS = _of_adoption(
    "promise.adoption-takes-two-jobs",
    "Adopting a promise takes one job to subscribe to it, and one to pass its outcome on.",
    (*_TWO, Resolve("p2", "1"), Resolve("p1", "p2"), _FIRST, *RULER),
)
THENABLE_TAKES_ONE_JOB = _of_adoption(
    "promise.thenable-takes-one-job",
    "A thenable's `then` is called in a job of its own, and its answer takes effect at once.",
    (answering("t1", "1"), Deferred("p1"), Resolve("p1", "t1")),
)
