"""Rules on what a body may yield besides promises."""

from promisecheck.layers.executor.rules.stating import AWAIT, BOTH, CO, SPEC, rule, yielding
from promisecheck.layers.executor.steps import (
    CallBack,
    Collection,
    Deferred,
    Instance,
    Nested,
    Reject,
    Resolve,
    Thenable,
    Thunk,
    Yield,
)

_P1, _P2 = Deferred("p1"), Deferred("p2")
_LIST_OF_TWO = _P1, _P2, Collection("c1", ("p1", "p2")), yielding("c1")

BAD_YIELD_THROWN_IN = rule(
    "bad-yield-thrown-in",
    CO,
    "Yielding what is not yieldable throws a TypeError in at the yield.",
    yielding("1"),
    needs=("refusals",),
)
BARE_OBJECT_NEVER_HANGS = rule(
    "bare-object-never-hangs",
    SPEC,
    "A body that yields an object with no prototype is not left waiting.",
    *(_P1, Resolve("p1", "1"), yielding("p1", "bare1")),
    needs=("refusals", "prototypes"),
)
OTHER_VALUES_COME_BACK = rule(
    "other-values-come-back",
    AWAIT,
    "What is not yieldable comes back as it is: not called, not run, and its members not awaited.",
    yielding("1"),
    needs=("pass-through",),
)

THENABLES_AWAITED = rule(
    "thenables-awaited",
    BOTH,
    "A yielded thenable resumes the body as a promise would.",
    *(Thenable("t1"), yielding("t1"), Resolve("t1", "1")),
    needs=("thenables",),
    last_resort=True,
)
THENABLE_COUNTS_ONCE = rule(
    "thenable-counts-once",
    AWAIT,
    "Only the first answer of a yielded thenable counts.",
    *(Thenable("t1"), Resolve("t1", "1"), Resolve("t1", "2"), _P1, yielding("t1", "p1")),
    needs=("thenables",),
    last_resort=True,
)
THROWING_THEN_THROWN_IN = rule(
    "throwing-then-thrown-in",
    AWAIT,
    "If reading or calling `then` throws before an answer, the error is thrown in at the yield.",
    *(Thenable("t1", throws="error1"), yielding("t1")),
    needs=("thenables",),
)

THUNKS_AWAITED = rule(
    "thunks-awaited",
    CO,
    "A thunk's callback throws a truthy error in, or else sends the result in, several as a list.",
    *(Thunk("f1"), yielding("f1"), CallBack("f1", ("undefined", "1", "2"))),
    needs=("thunks",),
)
THUNK_CALLED_ONCE = rule(
    "thunk-called-once",
    CO,
    "A thunk is called once each time that it is yielded.",
    *(Thunk("f1"), CallBack("f1"), yielding("f1", "f1")),
    needs=("thunks",),
)
THUNK_COUNTS_ONCE = rule(
    "thunk-counts-once",
    CO,
    "Only the first answer of a thunk counts.",
    *(Thunk("f1"), CallBack("f1"), CallBack("f1"), _P1, yielding("f1", "p1")),
    needs=("thunks",),
    last_resort=True,
)
THROWING_THUNK_THROWN_IN = rule(
    "throwing-thunk-thrown-in",
    CO,
    "If a thunk throws before it calls back, the error is thrown in at the yield.",
    *(Thunk("f1", throws="error1"), yielding("f1")),
    needs=("thunks",),
)

GENERATORS_NEST = rule(
    "generators-nest",
    CO,
    "A yielded generator, or generator function, is run once, and its outcome resumes the body.",
    *(_P1, Nested("g1", (Yield("p1"),), "2"), yielding("g1"), Resolve("p1", "1")),
    needs=("nesting",),
    last_resort=True,
)

LISTS_KEEP_ORDER = rule(
    "lists-keep-order",
    CO,
    "A yielded list gives the results of its members in their order.",
    *(*_LIST_OF_TWO, Resolve("p2", "2"), Resolve("p1", "1")),
    needs=("collections",),
    last_resort=True,
)
DICTS_KEEP_KEYS = rule(
    "dicts-keep-keys",
    CO,
    "A yielded dict gives the results of its members under their keys, in the same order.",
    *(_P1, _P2, Collection("c1", ("p1", "p2"), keyed=True), yielding("c1")),
    *(Resolve("p2", "2"), Resolve("p1", "1")),
    needs=("collections",),
    last_resort=True,
)
COLLECTIONS_WAIT_FOR_ALL = rule(
    "collections-wait-for-all",
    CO,
    "A collection resumes no body while a member is pending and none has failed.",
    *(*_LIST_OF_TWO, Resolve("p2", "2")),
    needs=("collections",),
    last_resort=True,
)
MEMBERS_RUN_TOGETHER = rule(
    "members-run-together",
    CO,
    "Each member of a yielded collection is started without waiting for the others.",
    *(_P1, Nested("g1"), Collection("c1", ("p1", "g1")), yielding("c1")),
    needs=("collections",),
)
MEMBER_FAILURE_THROWN_IN = rule(
    "member-failure-thrown-in",
    CO,
    "When a member fails, its reason is thrown in without waiting for the others.",
    *(*_LIST_OF_TWO, Reject("p2", "error1")),
    needs=("collections",),
    last_resort=True,
)
FIRST_FAILURE_WINS = rule(
    "first-failure-wins",
    CO,
    "Of two promises in a collection, the left one gives the reason if it was rejected first.",
    *(*_LIST_OF_TWO, Reject("p1", "error1"), Reject("p2", "error2")),
    needs=("collections",),
)
PLAIN_MEMBERS_KEPT = rule(
    "plain-members-kept",
    CO,
    "A member that is not yieldable, such as a number or a date, is its own result.",
    *(Instance("v1"), Collection("c1", ("v1",)), yielding("c1")),
    needs=("plain-members",),
)
COLLECTIONS_LEFT_INTACT = rule(
    "collections-left-intact",
    SPEC,
    "The results go into a new collection, and the yielded one is not changed.",
    *(_P1, Collection("c1", ("p1",)), yielding("c1"), Resolve("p1", "1")),
    needs=("collections",),
)
