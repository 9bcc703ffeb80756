"""Rules on the resolution procedure: adopting promises and thenables."""

from functools import partial

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Program, Value
from promisecheck.model.rule import Profile, Rule

_of_aplus = partial(Rule, profile=Profile.APLUS)


def _returning(value: Value) -> Program:
    """A handler's return is the only way into the procedure that Promises/A+ defines."""
    return (
        s.Deferred("p1"),
        s.Then("p2", "p1", s.Handler("h1", returns=value)),
        s.Resolve("p1", "1"),
    )


_FULFIL, _FOLLOW = s.Answer("t1", "resolve", "2"), s.Answer("t1", "resolve", "p3")
_REJECT = s.Answer("t1", "reject", "error1")
_FULFILLING = s.Thenable("t1", (_FULFIL,))
_ADOPT_A_THENABLE = (_FULFILLING, *_returning("t1"))

SELF_RETURN_REJECTS = _of_aplus(
    "promise.self-return-rejects",
    "If what a handler returns leads to the promise from its own `then`, that gets a TypeError.",
    _returning("p2"),
    "Promises/A+ 2.3.1",
    needs=("then",),
)
SELF_RESOLVE_REJECTS = Rule(
    "promise.self-resolve-rejects",
    "If what a resolve function is given leads to its own promise, that gets a TypeError.",
    (s.Deferred("p1"), s.Resolve("p1", "p1")),
    "ECMAScript, Promise Resolve Functions",
)
ADOPTS_PROMISE = _of_aplus(
    "promise.adopts-promise",
    "A promise that adopts another waits for it, and takes its outcome.",
    (s.Deferred("p3"), *_returning("p3"), Idle(), s.Reject("p3", "error1")),
    "Promises/A+ 2.3.2",
)
ADOPTS_FOREIGN_PROMISE = _of_aplus(
    "promise.adopts-foreign-promise",
    "A promise that is resolved with one of the engine's own takes its outcome.",
    (s.Deferred("p3", foreign=True), *_returning("p3"), s.Resolve("p3", "2")),
    "Promises/A+ 2.3.3",
    needs=("foreign",),
    optional=True,
)
THEN_READ_ONCE = _of_aplus(
    "promise.then-read-once",
    "Adopting a thenable reads its `then` once.",
    _ADOPT_A_THENABLE,
    "Promises/A+ 2.3.3.1",
)
GETTER_THROW_REJECTS = _of_aplus(
    "promise.getter-throw-rejects",
    "If reading `then` throws, the promise is rejected with what was thrown.",
    (s.Thenable("t1", unreadable="error1"), *_returning("t1")),
    "Promises/A+ 2.3.3.2",
)
THEN_CALLED_ONCE = _of_aplus(
    "promise.then-called-once",
    "Adopting a thenable calls its `then` once.",
    _ADOPT_A_THENABLE,
    "Promises/A+ 2.3.3.3",
)
THEN_GETS_THENABLE = _of_aplus(
    "promise.then-gets-thenable",
    "A thenable's `then` is called with the thenable as `this`.",
    _ADOPT_A_THENABLE,
    "Promises/A+ 2.3.3.3",
    needs=("this",),
    optional=True,
)
THENABLE_FULFILS = _of_aplus(
    "promise.thenable-fulfils",
    "A promise waits for its thenable, and is fulfilled with the value that it resolves with.",
    (s.Thenable("t1"), *_returning("t1"), Idle(), _FULFIL),
    "Promises/A+ 2.3.3.3.1",
)
THENABLES_NEST = _of_aplus(
    "promise.thenables-nest",
    "A promise or thenable that a thenable resolves with is adopted in turn.",
    (_FULFILLING, s.answering("t2", "t1"), *_returning("t2")),
    "Promises/A+ 2.3.3.3.1",
    last_resort=True,
)
THENABLE_REJECTS = _of_aplus(
    "promise.thenable-rejects",
    "A promise is rejected with the reason that its thenable rejects with.",
    (s.Thenable("t1", (_REJECT,)), *_returning("t1")),
    "Promises/A+ 2.3.3.3.2",
)
FIRST_ANSWER_WINS = _of_aplus(
    "promise.first-answer-wins",
    "Of a thenable's calls to the two functions that it was given, the first decides the outcome.",
    (s.Deferred("p3"), s.Thenable("t1", (_FOLLOW, _REJECT)), *_returning("t1")),
    "Promises/A+ 2.3.3.3.3",
)
THEN_LATE_THROW_IGNORED = _of_aplus(
    "promise.then-late-throw-ignored",
    "What a thenable's `then` throws after it has called back is ignored.",
    (s.Thenable("t1", (_FULFIL,), throws="error1"), *_returning("t1")),
    "Promises/A+ 2.3.3.3.4.1",
)
THEN_THROW_REJECTS = _of_aplus(
    "promise.then-throw-rejects",
    "If a thenable's `then` throws before it has called back, the promise is rejected with that.",
    (s.Thenable("t1", throws="error1"), *_returning("t1")),
    "Promises/A+ 2.3.3.3.4.2",
)
NON_CALLABLE_THEN_FULFILS = _of_aplus(
    "promise.non-callable-then-fulfils",
    "An object whose `then` is not a function is a plain value.",
    _returning("inert1"),
    "Promises/A+ 2.3.3.4",
    last_resort=True,
)
PRIMITIVES_ARE_PLAIN = _of_aplus(
    "promise.primitives-are-plain",
    "A primitive is a plain value, even if its prototype has a `then` method.",
    (s.TaintPrimitives(), *_returning("2")),
    "Promises/A+ 2.3.4",
    needs=("prototypes",),
    optional=True,
    last_resort=True,
)
THENABLE_MAY_RECUR = Rule(
    "promise.thenable-may-recur",
    "A thenable that resolves with itself a finite number of times is followed to its end.",
    (s.Thenable("t1", (_FULFIL,), recurs=1), *_returning("t1")),
    "ECMAScript, NewPromiseResolveThenableJob",
    last_resort=True,
)
