"""Rules on `then` and its handlers."""

from functools import partial

from promisecheck.layers.promise.steps import Catch, Deferred, Handler, Reject, Resolve, Then
from promisecheck.model.program import Idle
from promisecheck.model.rule import Profile, Rule

_of_aplus = partial(Rule, profile=Profile.APLUS)
_ONE_HANDLER = (Deferred("p1"), Then("p2", "p1", Handler("h1")), Resolve("p1", "1"))

THEN_RETURNS_PROMISE = _of_aplus(
    "promise.then-returns-promise",
    "A promise has a `then` method, which returns a promise.",
    "Promises/A+ 2.2, 2.2.7",
    (Deferred("p1"), Then("p2", "p1")),
)
HANDLERS_RUN = _of_aplus(
    "promise.handlers-run",
    "Once a promise has settled, every handler for that state is called.",
    "Promises/A+ 2.2.2.1, 2.2.3.1",
    _ONE_HANDLER,
)
HANDLERS_GET_OUTCOME = _of_aplus(
    "promise.handlers-get-outcome",
    "Only the handler for the promise's state is called, with the value or the reason.",
    "Promises/A+ 2.2.2.1, 2.2.3.1",
    (Deferred("p1"), Then("p2", "p1", Handler("h1"), Handler("h2")), Reject("p1", "error1")),
)
HANDLERS_WAIT = _of_aplus(
    "promise.handlers-wait",
    "No handler is called while its promise is pending.",
    "Promises/A+ 2.2.2.2, 2.2.3.2",
    (Deferred("p1"), Then("p2", "p1", Handler("h1")), Idle()),
)
HANDLERS_RUN_ONCE = _of_aplus(
    "promise.handlers-run-once",
    "A handler is called at most once.",
    "Promises/A+ 2.2.2.3, 2.2.3.3",
    (*_ONE_HANDLER, Resolve("p1", "2")),
)
HANDLERS_NEVER_SYNCHRONOUS = _of_aplus(
    "promise.handlers-never-synchronous",
    "No handler is called while code of the program is on the stack.",
    "Promises/A+ 2.2.4",
    (Deferred("p1"), Resolve("p1", "1"), Then("p2", "p1", Handler("h1"))),
)
HANDLERS_HAVE_NO_THIS = _of_aplus(
    "promise.handlers-have-no-this",
    "A handler is called as a plain function, with no `this`.",
    "Promises/A+ 2.2.5",
    _ONE_HANDLER,
    needs=("this",),
    optional=True,
)
HANDLERS_IN_ORDER = _of_aplus(
    "promise.handlers-in-order",
    "Handlers of one promise run in the order in which they were attached.",
    "Promises/A+ 2.2.6",
    (
        Deferred("p1"),
        Then("p2", "p1", Handler("h1")),
        Then("p3", "p1", Handler("h2")),
        Resolve("p1", "1"),
    ),
)
RETURN_FULFILS = _of_aplus(
    "promise.return-fulfils",
    "A handler that returns a plain value fulfils the promise from `then` with it.",
    "Promises/A+ 2.2.7.1, 2.3.4",
    (Deferred("p1"), Then("p2", "p1", None, Handler("h1", returns="2")), Reject("p1", "1")),
    needs=("then",),
)
THROW_REJECTS = _of_aplus(
    "promise.throw-rejects",
    "A handler that throws rejects the promise from `then` with what it threw.",
    "Promises/A+ 2.2.7.2",
    (Deferred("p1"), Then("p2", "p1", Handler("h1", throws="error1")), Resolve("p1", "1")),
    needs=("then",),
)
VALUE_PASSES_THROUGH = _of_aplus(
    "promise.value-passes-through",
    "With no handler for it, a value passes to the promise from `then`.",
    "Promises/A+ 2.2.7.3",
    (Deferred("p1"), Then("p2", "p1"), Resolve("p1", "1")),
    needs=("then",),
)
REASON_PASSES_THROUGH = _of_aplus(
    "promise.reason-passes-through",
    "With no handler for it, a reason passes to the promise from `then`.",
    "Promises/A+ 2.2.7.4",
    (Deferred("p1"), Then("p2", "p1"), Reject("p1", "error1")),
    needs=("then",),
)
NON_CALLABLE_IGNORED = _of_aplus(
    "promise.non-callable-ignored",
    "An argument of `then` that is not a function counts as missing.",
    "Promises/A+ 2.2.1",
    (Deferred("p1"), Then("p2", "p1", "2"), Resolve("p1", "1")),
    needs=("then",),
    last_resort=True,
)
CATCH_IS_THEN = Rule(
    "promise.catch-is-then",
    "`catch(f)` does what `then(undefined, f)` does.",
    "ECMAScript, Promise.prototype.catch",
    (Deferred("p1"), Catch("p2", "p1", Handler("h1", returns="1")), Reject("p1", "error1")),
    needs=("catch",),
    last_resort=True,
)
