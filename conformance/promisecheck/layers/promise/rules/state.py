"""Rules on how a promise is made and settled."""

from functools import partial

from promisecheck.layers.promise.steps import (
    Answer,
    Construct,
    Deferred,
    Handler,
    Reject,
    Rejected,
    Resolve,
    Resolved,
    Then,
    Thenable,
)
from promisecheck.model.rule import Profile, Rule

_of_aplus = partial(Rule, profile=Profile.APLUS)

STAYS_PENDING = _of_aplus(
    "promise.stays-pending",
    "A promise stays pending until it is resolved or rejected.",
    (Deferred("p1"),),
    "Promises/A+ 2.1.1",
)
RESOLVE_FULFILS = _of_aplus(
    "promise.resolve-fulfils",
    "A pending promise that is resolved with a plain value is fulfilled with that very value.",
    (Deferred("p1"), Resolve("p1", "object1")),
    "Promises/A+ 2.1.1.1, 2.1.2.2",
)
REJECT_REJECTS = _of_aplus(
    "promise.reject-rejects",
    "A pending promise that is rejected with an error has that very error as its reason.",
    (Deferred("p1"), Reject("p1", "error1")),
    "Promises/A+ 2.1.1.1, 2.1.3.2",
)
ANY_REASON_REJECTS = Rule(
    "promise.any-reason-rejects",
    "A pending promise that is rejected with what is no error has that very thing as its reason.",
    (Deferred("p1"), Reject("p1", "1")),
    "ECMAScript, Promise Reject Functions",
)
ZERO_KEEPS_SIGN = Rule(
    "promise.zero-keeps-sign",
    "As a value or a reason, -0 is passed on like any other, and does not become 0.",
    (Deferred("p1"), Resolve("p1", "-0")),
    "ECMAScript, FulfillPromise and RejectPromise",
    needs=("then",),
    last_resort=True,
)
SETTLES_ONCE = _of_aplus(
    "promise.settles-once",
    "No later attempt to settle a settled promise changes its outcome.",
    (Deferred("p1"), Resolve("p1", "1"), Reject("p1", "2")),
    "Promises/A+ 2.1.2, 2.1.3",
)
SECOND_SETTLE_RETURNS = Rule(
    "promise.second-settle-returns",
    "Resolving or rejecting a settled promise does not throw.",
    SETTLES_ONCE.example,
    "ECMAScript, CreateResolvingFunctions",
)
IGNORED_THEN_NOT_CALLED = Rule(
    "promise.ignored-then-not-called",
    "A resolving function that is called too late does not call the `then` of what it is given.",
    (Thenable("t1"), Deferred("p1"), Resolve("p1", "1"), Resolve("p1", "t1")),
    "ECMAScript, CreateResolvingFunctions",
)
THROWN_NOT_UNWRAPPED = _of_aplus(
    "promise.thrown-not-unwrapped",
    "A promise or thenable that is thrown is the reason itself.",
    (
        Thenable("t1", (Answer("t1", "resolve", "1"),)),
        Deferred("p1"),
        Then("p2", "p1", Handler("h1", throws="t1")),
        Resolve("p1", "2"),
    ),
    "Promises/A+ 2.2.7.2",
    needs=("then",),
)
REASON_NOT_UNWRAPPED = Rule(
    "promise.reason-not-unwrapped",
    "A promise or thenable given to reject is the reason itself, and no reason's `then` is called.",
    (Thenable("t1", (Answer("t1", "resolve", "1"),)), Deferred("p1"), Reject("p1", "t1")),
    "ECMAScript, Promise Reject Functions",
)
RESOLVE_ADOPTS = Rule(
    "promise.resolve-adopts",
    "A resolve function adopts a promise or thenable, and never makes it the value.",
    (Deferred("p1"), Deferred("p2"), Resolve("p1", "p2"), Resolve("p2", "1")),
    "ECMAScript, Promise Resolve Functions",
)
LOCKED_AGAINST_RESOLVE = Rule(
    "promise.locked-against-resolve",
    "A promise that was resolved with a promise or thenable ignores a second resolve.",
    (Deferred("p1"), Deferred("p2"), Resolve("p1", "p2"), Resolve("p1", "1")),
    "ECMAScript, CreateResolvingFunctions",
)
LOCKED_AGAINST_REJECT = Rule(
    "promise.locked-against-reject",
    "A promise that was resolved with a promise or thenable ignores a later reject.",
    (Deferred("p1"), Deferred("p2"), Resolve("p1", "p2"), Reject("p1", "1")),
    "ECMAScript, CreateResolvingFunctions",
)
EXECUTOR_RUNS_AT_ONCE = Rule(
    "promise.executor-runs-at-once",
    "The constructor calls the executor once, before it returns.",
    (Construct("p1"),),
    "ECMAScript, Promise ( executor )",
    needs=("executor",),
)
EXECUTOR_THROW_REJECTS = Rule(
    "promise.executor-throw-rejects",
    "An executor that throws rejects its promise with what it threw.",
    (Construct("p1", throws="error1"),),
    "ECMAScript, Promise ( executor )",
    needs=("executor",),
)
EXECUTOR_LATE_THROW_IGNORED = Rule(
    "promise.executor-late-throw-ignored",
    "What an executor throws after it has resolved or rejected is ignored.",
    (Deferred("p1"), Construct("p2", (Resolve("p2", "p1"),), throws="error1")),
    "ECMAScript, Promise ( executor )",
    needs=("executor",),
)
STATIC_RESOLVE_FULFILS = Rule(
    "promise.static-resolve-fulfils",
    "`Promise.resolve` of a plain value gives a promise that is fulfilled with that very value.",
    (Resolved("p1", "1"),),
    "ECMAScript, Promise.resolve",
    needs=("resolved",),
)
STATIC_RESOLVE_KEEPS_PROMISE = Rule(
    "promise.static-resolve-keeps-promise",
    "`Promise.resolve` hands back a promise of its own kind unchanged.",
    (Deferred("p1"), Resolved("p2", "p1")),
    "ECMAScript, PromiseResolve",
    needs=("cast",),
)
STATIC_REJECT_REJECTS = Rule(
    "promise.static-reject-rejects",
    "`Promise.reject` gives a promise that is rejected with that very reason.",
    (Rejected("p1", "error1"),),
    "ECMAScript, Promise.reject",
    needs=("rejected",),
)
APLUS_RULES_HOLD = Rule(
    "promise.aplus-rules-hold",
    "The rules of Promises/A+ also hold for promises that are made or resolved in other ways.",
    (Thenable("t1", throws="error1"), Deferred("p1"), Resolve("p1", "t1")),
    "ECMAScript, Promise Objects",
    needs=("then",),
    last_resort=True,
)

IGNORING_RULES = (
    SETTLES_ONCE,
    SECOND_SETTLE_RETURNS,
    LOCKED_AGAINST_RESOLVE,
    LOCKED_AGAINST_REJECT,
)


def rule_that_ignores(how: str, adopting: bool) -> Rule:
    """The rule by which a second resolve, reject or throw has no effect."""
    if how == "throw":
        return EXECUTOR_LATE_THROW_IGNORED
    if not adopting:
        return SETTLES_ONCE
    return LOCKED_AGAINST_RESOLVE if how == "resolve" else LOCKED_AGAINST_REJECT
