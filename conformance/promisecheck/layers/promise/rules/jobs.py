"""Rules on ECMAScript's exact job order."""

from functools import partial

from promisecheck.layers.promise.steps import Answer, Deferred, Handler, Resolve, Then, Thenable
from promisecheck.model.rule import Profile, Rule

_exact = partial(Rule, profile=Profile.EXACT, needs=("then",))
# Three handlers in a row, one job apart, to measure other jobs against.
RULER = (
    Deferred("p7"),
    Resolve("p7", "7"),
    Then("p8", "p7", Handler("h7")),
    Then("p9", "p8", Handler("h8")),
    Then("p10", "p9", Handler("h9")),
)
_TWO_FULFILLED = (Deferred("p1"), Deferred("p2"), Resolve("p1", "1"), Resolve("p2", "2"))

JOBS_IN_CALL_ORDER = _exact(
    "promise.jobs-in-call-order",
    "Jobs that one stretch of code queues run in that order, whichever promises they are for.",
    (
        *_TWO_FULFILLED,
        Then("p3", "p1", Handler("h1")),
        Then("p4", "p2", Handler("h2")),
        Then("p5", "p1", Handler("h3")),
    ),
    "ECMAScript, HostEnqueuePromiseJob",
)
CHAINS_INTERLEAVE = _exact(
    "promise.chains-interleave",
    "Each link of a chain is one job at the back of the queue, so chains advance in step.",
    (
        *_TWO_FULFILLED,
        Then("p3", "p1", Handler("h1")),
        Then("p4", "p3", Handler("h2")),
        Then("p5", "p2", Handler("h3")),
    ),
    "ECMAScript, NewPromiseReactionJob",
    last_resort=True,
)
ADOPTION_TAKES_TWO_JOBS = _exact(
    "promise.adoption-takes-two-jobs",
    "Adopting a promise takes one job to subscribe to it, and one to pass its outcome on.",
    (
        Deferred("p1"),
        Deferred("p2"),
        Resolve("p2", "1"),
        Resolve("p1", "p2"),
        Then("p3", "p1", Handler("h1")),
        *RULER,
    ),
    "ECMAScript, NewPromiseResolveThenableJob",
    last_resort=True,
)
THENABLE_TAKES_ONE_JOB = _exact(
    "promise.thenable-takes-one-job",
    "A thenable's `then` is called in a job of its own, and its answer takes effect at once.",
    (Thenable("t1", (Answer("t1", "resolve", "1"),)), Deferred("p1"), Resolve("p1", "t1")),
    "ECMAScript, NewPromiseResolveThenableJob",
    last_resort=True,
)
