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
    "Promises/A+ 2.1.1",
    (Deferred("p1"),),
)
RESOLVE_FULFILS = _of_aplus(
    "promise.resolve-fulfils",
    "A pending promise that is resolved with a plain value is fulfilled with that very value.",
    "Promises/A+ 2.1.1.1, 2.1.2.2",
    (Deferred("p1"), Resolve("p1", "object1")),
)
REJECT_REJECTS = _of_aplus(
    "promise.reject-rejects",
    "A pending promise that is rejected with an error has that very error as its reason.",
    "Promises/A+ 2.1.1.1, 2.1.3.2",
    (Deferred("p1"), Reject("p1", "error1")),
)
ANY_REASON_REJECTS = Rule(
    "promise.any-reason-rejects",
    "A pending promise that is rejected with what is no error has that very thing as its reason.",
    "ECMAScript, Promise Reject Functions",
    (Deferred("p1"), Reject("p1", "1")),
)
ZERO_KEEPS_SIGN = Rule(
    "promise.zero-keeps-sign",
    "As a value or a reason, -0 is passed on like any other, and does not become 0.",
    "ECMAScript, FulfillPromise and RejectPromise",
    (Deferred("p1"), Resolve("p1", "-0")),
    needs=("then",),
    last_resort=True,
)
SETTLES_ONCE = _of_aplus(
    "promise.settles-once",
    "No later attempt to settle a settled promise changes its outcome.",
    "Promises/A+ 2.1.2, 2.1.3",
    (Deferred("p1"), Resolve("p1", "1"), Reject("p1", "2")),
)
SECOND_SETTLE_RETURNS = Rule(
    "promise.second-settle-returns",
    "Resolving or rejecting a settled promise does not throw.",
    "ECMAScript, CreateResolvingFunctions",
    SETTLES_ONCE.example,
)
IGNORED_THEN_NOT_CALLED = Rule(
    "promise.ignored-then-not-called",
    "A resolving function that is called too late does not call the `then` of what it is given.",
    "ECMAScript, CreateResolvingFunctions",
    (Thenable("t1"), Deferred("p1"), Resolve("p1", "1"), Resolve("p1", "t1")),
)
THROWN_NOT_UNWRAPPED = _of_aplus(
    "promise.thrown-not-unwrapped",
    "A promise or thenable that is thrown is the reason itself.",
    "Promises/A+ 2.2.7.2",
    (
        Thenable("t1", (Answer("t1", "resolve", "1"),)),
        Deferred("p1"),
        Then("p2", "p1", Handler("h1", throws="t1")),
        Resolve("p1", "2"),
    ),
    needs=("then",),
)
REASON_NOT_UNWRAPPED = Rule(
    "promise.reason-not-unwrapped",
    "A promise or thenable given to reject is the reason itself, and no reason's `then` is called.",
    "ECMAScript, Promise Reject Functions",
    (Thenable("t1", (Answer("t1", "resolve", "1"),)), Deferred("p1"), Reject("p1", "t1")),
)
RESOLVE_ADOPTS = Rule(
    "promise.resolve-adopts",
    "A resolve function adopts a promise or thenable, and never makes it the value.",
    "ECMAScript, Promise Resolve Functions",
    (Deferred("p1"), Deferred("p2"), Resolve("p1", "p2"), Resolve("p2", "1")),
)
LOCKED_AGAINST_RESOLVE = Rule(
    "promise.locked-against-resolve",
    "A promise that was resolved with a promise or thenable ignores a second resolve.",
    "ECMAScript, CreateResolvingFunctions",
    (Deferred("p1"), Deferred("p2"), Resolve("p1", "p2"), Resolve("p1", "1")),
)
LOCKED_AGAINST_REJECT = Rule(
    "promise.locked-against-reject",
    "A promise that was resolved with a promise or thenable ignores a later reject.",
    "ECMAScript, CreateResolvingFunctions",
    (Deferred("p1"), Deferred("p2"), Resolve("p1", "p2"), Reject("p1", "1")),
)
EXECUTOR_RUNS_AT_ONCE = Rule(
    "promise.executor-runs-at-once",
    "The constructor calls the executor once, before it returns.",
    "ECMAScript, Promise ( executor )",
    (Construct("p1"),),
    needs=("executor",),
)
EXECUTOR_THROW_REJECTS = Rule(
    "promise.executor-throw-rejects",
    "An executor that throws rejects its promise with what it threw.",
    "ECMAScript, Promise ( executor )",
    (Construct("p1", throws="error1"),),
    needs=("executor",),
)
EXECUTOR_LATE_THROW_IGNORED = Rule(
    "promise.executor-late-throw-ignored",
    "What an executor throws after it has resolved or rejected is ignored.",
    "ECMAScript, Promise ( executor )",
    (Deferred("p1"), Construct("p2", (Resolve("p2", "p1"),), throws="error1")),
    needs=("executor",),
)
STATIC_RESOLVE_FULFILS = Rule(
    "promise.static-resolve-fulfils",
    "`Promise.resolve` of a plain value gives a promise that is fulfilled with that very value.",
    "ECMAScript, Promise.resolve",
    (Resolved("p1", "1"),),
    needs=("resolved",),
)
STATIC_RESOLVE_KEEPS_PROMISE = Rule(
    "promise.static-resolve-keeps-promise",
    "`Promise.resolve` hands back a promise of its own kind unchanged.",
    "ECMAScript, PromiseResolve",
    (Deferred("p1"), Resolved("p2", "p1")),
    needs=("cast",),
)
STATIC_REJECT_REJECTS = Rule(
    "promise.static-reject-rejects",
    "`Promise.reject` gives a promise that is rejected with that very reason.",
    "ECMAScript, Promise.reject",
    (Rejected("p1", "error1"),),
    needs=("rejected",),
)
APLUS_RULES_HOLD = Rule(
    "promise.aplus-rules-hold",
    "The rules of Promises/A+ also hold for promises that are made or resolved in other ways.",
    "ECMAScript, Promise Objects",
    (Thenable("t1", throws="error1"), Deferred("p1"), Resolve("p1", "t1")),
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
