"""Rules on how a promise is made and settled."""

from functools import partial

from promisecheck.layers.promise import steps as s
from promisecheck.model.rule import Profile, Rule

_of_aplus = partial(Rule, profile=Profile.APLUS)
_of_resolving_functions = partial(Rule, source="ECMAScript, CreateResolvingFunctions")
_of_constructor = partial(Rule, source="ECMAScript, Promise ( executor )", needs=("executor",))
_P1, _THENABLE = s.Deferred("p1"), s.answering("t1", "1")
_ADOPTING = (_P1, s.Deferred("p2"), s.Resolve("p1", "p2"))

STAYS_PENDING = _of_aplus(
    "promise.stays-pending",
    "A promise stays pending until it is resolved or rejected.",
    (_P1,),
    "Promises/A+ 2.1.1",
)
RESOLVE_FULFILS = _of_aplus(
    "promise.resolve-fulfils",
    "A pending promise that is resolved with a plain value is fulfilled with that very value.",
    (_P1, s.Resolve("p1", "object1")),
    "Promises/A+ 2.1.1.1, 2.1.2.2",
)
REJECT_REJECTS = _of_aplus(
    "promise.reject-rejects",
    "A pending promise that is rejected with an error has that very error as its reason.",
    (_P1, s.Reject("p1", "error1")),
    "Promises/A+ 2.1.1.1, 2.1.3.2",
)
ANY_REASON_REJECTS = Rule(
    "promise.any-reason-rejects",
    "A pending promise that is rejected with what is no error has that very thing as its reason.",
    (_P1, s.Reject("p1", "1")),
    "ECMAScript, Promise Reject Functions",
)
ZERO_KEEPS_SIGN = Rule(
    "promise.zero-keeps-sign",
    "As a value or a reason, -0 is passed on like any other, and does not become 0.",
    (_P1, s.Resolve("p1", "-0")),
    "ECMAScript, FulfillPromise and RejectPromise",
    needs=("then",),
    last_resort=True,
)
SETTLES_ONCE = _of_aplus(
    "promise.settles-once",
    "No later attempt to settle a settled promise changes its outcome.",
    (_P1, s.Resolve("p1", "1"), s.Reject("p1", "2")),
    "Promises/A+ 2.1.2, 2.1.3",
)
SECOND_SETTLE_RETURNS = _of_resolving_functions(
    "promise.second-settle-returns",
    "Resolving or rejecting a settled promise does not throw.",
    SETTLES_ONCE.example,
)
IGNORED_THEN_NOT_CALLED = _of_resolving_functions(
    "promise.ignored-then-not-called",
    "A resolving function that is called too late does not call the `then` of what it is given.",
    (s.Thenable("t1"), _P1, s.Resolve("p1", "1"), s.Resolve("p1", "t1")),
)
THROWN_NOT_UNWRAPPED = _of_aplus(
    "promise.thrown-not-unwrapped",
    "A promise or thenable that is thrown is the reason itself.",
    (_THENABLE, _P1, s.Then("p2", "p1", s.Handler("h1", throws="t1")), s.Resolve("p1", "2")),
    "Promises/A+ 2.2.7.2",
    needs=("then",),
)
REASON_NOT_UNWRAPPED = Rule(
    "promise.reason-not-unwrapped",
    "A promise or thenable given to reject is the reason itself, and no reason's `then` is called.",
    (_THENABLE, _P1, s.Reject("p1", "t1")),
    "ECMAScript, Promise Reject Functions",
)
RESOLVE_ADOPTS = Rule(
    "promise.resolve-adopts",
    "A resolve function adopts a promise or thenable, and never makes it the value.",
    (*_ADOPTING, s.Resolve("p2", "1")),
    "ECMAScript, Promise Resolve Functions",
)
LOCKED_AGAINST_RESOLVE = _of_resolving_functions(
    "promise.locked-against-resolve",
    "A promise that was resolved with a promise or thenable ignores a second resolve.",
    (*_ADOPTING, s.Resolve("p1", "1")),
)
LOCKED_AGAINST_REJECT = _of_resolving_functions(
    "promise.locked-against-reject",
    "A promise that was resolved with a promise or thenable ignores a later reject.",
    (*_ADOPTING, s.Reject("p1", "1")),
)
EXECUTOR_RUNS_AT_ONCE = _of_constructor(
    "promise.executor-runs-at-once",
    "The constructor calls the executor once, before it returns.",
    (s.Construct("p1"),),
)
EXECUTOR_THROW_REJECTS = _of_constructor(
    "promise.executor-throw-rejects",
    "An executor that throws rejects its promise with what it threw.",
    (s.Construct("p1", throws="error1"),),
)
EXECUTOR_LATE_THROW_IGNORED = _of_constructor(
    "promise.executor-late-throw-ignored",
    "What an executor throws after it has resolved or rejected is ignored.",
    (_P1, s.Construct("p2", (s.Resolve("p2", "p1"),), throws="error1")),
)
STATIC_RESOLVE_FULFILS = Rule(
    "promise.static-resolve-fulfils",
    "`Promise.resolve` of a plain value gives a promise that is fulfilled with that very value.",
    (s.Resolved("p1", "1"),),
    "ECMAScript, Promise.resolve",
    needs=("resolved",),
)
STATIC_RESOLVE_KEEPS_PROMISE = Rule(
    "promise.static-resolve-keeps-promise",
    "`Promise.resolve` hands back a promise of its own kind unchanged.",
    (_P1, s.Resolved("p2", "p1")),
    "ECMAScript, PromiseResolve",
    needs=("cast",),
)
STATIC_REJECT_REJECTS = Rule(
    "promise.static-reject-rejects",
    "`Promise.reject` gives a promise that is rejected with that very reason.",
    (s.Rejected("p1", "error1"),),
    "ECMAScript, Promise.reject",
    needs=("rejected",),
)
APLUS_RULES_HOLD = Rule(
    "promise.aplus-rules-hold",
    "The rules of Promises/A+ also hold for promises that are made or resolved in other ways.",
    (s.Thenable("t1", throws="error1"), _P1, s.Resolve("p1", "t1")),
    "ECMAScript, Promise Objects",
    needs=("then",),
    last_resort=True,
)

LOCKING_RULES = (LOCKED_AGAINST_RESOLVE, LOCKED_AGAINST_REJECT)
IGNORING_RULES = (SETTLES_ONCE, SECOND_SETTLE_RETURNS, *LOCKING_RULES)


def rule_that_ignores(how: str, adopting: bool) -> Rule:
    """The rule by which a second resolve, reject or throw has no effect."""
    if how == "throw":
        return EXECUTOR_LATE_THROW_IGNORED
    if not adopting:
        return SETTLES_ONCE
    return LOCKED_AGAINST_RESOLVE if how == "resolve" else LOCKED_AGAINST_REJECT
