"""Rules on what a body may yield besides promises."""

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
    yielding,
)
from promisecheck.model.rule import Rule

_P1, _P2 = Deferred("p1"), Deferred("p2")
_LIST_OF_TWO = _P1, _P2, Collection("c1", ("p1", "p2")), yielding("c1")

BAD_YIELD_THROWN_IN = Rule(
    "executor.bad-yield-thrown-in",
    "Yielding what is not yieldable throws a TypeError in at the yield.",
    "co",
    (yielding("1"),),
    needs=("refusals",),
    optional=True,
)
BARE_OBJECT_NEVER_HANGS = Rule(
    "executor.bare-object-never-hangs",
    "A body that yields an object with no prototype is not left waiting.",
    "this specification",
    (_P1, Resolve("p1", "1"), yielding("p1", "bare1")),
    needs=("refusals", "prototypes"),
    optional=True,
)
OTHER_VALUES_COME_BACK = Rule(
    "executor.other-values-come-back",
    "What is not yieldable comes back as it is: not called, not run, and its members not awaited.",
    "ECMAScript, Await",
    (yielding("1"),),
    needs=("pass-through",),
    optional=True,
)

THENABLES_AWAITED = Rule(
    "executor.thenables-awaited",
    "A yielded thenable resumes the body as a promise would.",
    "co; ECMAScript, async functions",
    (Thenable("t1"), yielding("t1"), Resolve("t1", "1")),
    needs=("thenables",),
    optional=True,
    last_resort=True,
)
THENABLE_COUNTS_ONCE = Rule(
    "executor.thenable-counts-once",
    "Only the first answer of a yielded thenable counts.",
    "ECMAScript, Await",
    (Thenable("t1"), Resolve("t1", "1"), Resolve("t1", "2"), _P1, yielding("t1", "p1")),
    needs=("thenables",),
    optional=True,
    last_resort=True,
)
THROWING_THEN_THROWN_IN = Rule(
    "executor.throwing-then-thrown-in",
    "If reading or calling `then` throws before an answer, the error is thrown in at the yield.",
    "ECMAScript, Await",
    (Thenable("t1", throws="error1"), yielding("t1")),
    needs=("thenables",),
    optional=True,
)

THUNKS_AWAITED = Rule(
    "executor.thunks-awaited",
    "A thunk's callback throws a truthy error in, or else sends the result in, several as a list.",
    "co",
    (Thunk("f1"), yielding("f1"), CallBack("f1", ("undefined", "1", "2"))),
    needs=("thunks",),
    optional=True,
)
THUNK_CALLED_ONCE = Rule(
    "executor.thunk-called-once",
    "A thunk is called once each time that it is yielded.",
    "co",
    (Thunk("f1"), CallBack("f1"), yielding("f1", "f1")),
    needs=("thunks",),
    optional=True,
)
THUNK_COUNTS_ONCE = Rule(
    "executor.thunk-counts-once",
    "Only the first answer of a thunk counts.",
    "co",
    (Thunk("f1"), CallBack("f1"), CallBack("f1"), _P1, yielding("f1", "p1")),
    needs=("thunks",),
    optional=True,
    last_resort=True,
)
THROWING_THUNK_THROWN_IN = Rule(
    "executor.throwing-thunk-thrown-in",
    "If a thunk throws before it calls back, the error is thrown in at the yield.",
    "co",
    (Thunk("f1", throws="error1"), yielding("f1")),
    needs=("thunks",),
    optional=True,
)

GENERATORS_NEST = Rule(
    "executor.generators-nest",
    "A yielded generator, or generator function, is run once, and its outcome resumes the body.",
    "co",
    (_P1, Nested("g1", (Yield("p1"),), "2"), yielding("g1"), Resolve("p1", "1")),
    needs=("nesting",),
    optional=True,
    last_resort=True,
)

LISTS_KEEP_ORDER = Rule(
    "executor.lists-keep-order",
    "A yielded list gives the results of its members in their order.",
    "co",
    (*_LIST_OF_TWO, Resolve("p2", "2"), Resolve("p1", "1")),
    needs=("collections",),
    optional=True,
    last_resort=True,
)
DICTS_KEEP_KEYS = Rule(
    "executor.dicts-keep-keys",
    "A yielded dict gives the results of its members under their keys, in the same order.",
    "co",
    (
        _P1,
        _P2,
        Collection("c1", ("p1", "p2"), keyed=True),
        yielding("c1"),
        Resolve("p2", "2"),
        Resolve("p1", "1"),
    ),
    needs=("collections",),
    optional=True,
    last_resort=True,
)
COLLECTIONS_WAIT_FOR_ALL = Rule(
    "executor.collections-wait-for-all",
    "A collection resumes no body while a member is pending and none has failed.",
    "co",
    (*_LIST_OF_TWO, Resolve("p2", "2")),
    needs=("collections",),
    optional=True,
    last_resort=True,
)
MEMBERS_RUN_TOGETHER = Rule(
    "executor.members-run-together",
    "Each member of a yielded collection is started without waiting for the others.",
    "co",
    (_P1, Nested("g1"), Collection("c1", ("p1", "g1")), yielding("c1")),
    needs=("collections",),
    optional=True,
)
MEMBER_FAILURE_THROWN_IN = Rule(
    "executor.member-failure-thrown-in",
    "When a member fails, its reason is thrown in without waiting for the others.",
    "co",
    (*_LIST_OF_TWO, Reject("p2", "error1")),
    needs=("collections",),
    optional=True,
    last_resort=True,
)
FIRST_FAILURE_WINS = Rule(
    "executor.first-failure-wins",
    "Of two promises in a collection, the left one gives the reason if it was rejected first.",
    "co",
    (*_LIST_OF_TWO, Reject("p1", "error1"), Reject("p2", "error2")),
    needs=("collections",),
    optional=True,
)
PLAIN_MEMBERS_KEPT = Rule(
    "executor.plain-members-kept",
    "A member that is not yieldable, such as a number or a date, is its own result.",
    "co",
    (Instance("v1"), Collection("c1", ("v1",)), yielding("c1")),
    needs=("plain-members",),
    optional=True,
)
COLLECTIONS_LEFT_INTACT = Rule(
    "executor.collections-left-intact",
    "The results go into a new collection, and the yielded one is not changed.",
    "this specification",
    (_P1, Collection("c1", ("p1",)), yielding("c1"), Resolve("p1", "1")),
    needs=("collections",),
    optional=True,
)
