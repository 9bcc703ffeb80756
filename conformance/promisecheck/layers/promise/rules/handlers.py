"""Rules on `then` and its handlers."""

from functools import partial

from promisecheck.layers.promise.steps import Catch, Deferred, Handler, Reject, Resolve, Then
from promisecheck.model.program import Idle
from promisecheck.model.rule import Profile, Rule

_of_aplus = partial(Rule, profile=Profile.APLUS)
_of_result = partial(_of_aplus, needs=("then",))
_WAITING, _FULFIL = (Deferred("p1"), Then("p2", "p1", Handler("h1"))), Resolve("p1", "1")
_ONE_HANDLER = (*_WAITING, _FULFIL)

THEN_RETURNS_PROMISE = _of_aplus(
    "promise.then-returns-promise",
    "A promise has a `then` method, which returns a promise.",
    (Deferred("p1"), Then("p2", "p1")),
    "Promises/A+ 2.2, 2.2.7",
)
HANDLERS_RUN = _of_aplus(
    "promise.handlers-run",
    "Once a promise has settled, every handler for that state is called.",
    _ONE_HANDLER,
    "Promises/A+ 2.2.2.1, 2.2.3.1",
)
HANDLERS_GET_OUTCOME = _of_aplus(
    "promise.handlers-get-outcome",
    "Only the handler for the promise's state is called, with the value or the reason.",
    (Deferred("p1"), Then("p2", "p1", Handler("h1"), Handler("h2")), Reject("p1", "error1")),
    "Promises/A+ 2.2.2.1, 2.2.3.1",
)
HANDLERS_WAIT = _of_aplus(
    "promise.handlers-wait",
    "No handler is called while its promise is pending.",
    (*_WAITING, Idle()),
    "Promises/A+ 2.2.2.2, 2.2.3.2",
)
HANDLERS_RUN_ONCE = _of_aplus(
    "promise.handlers-run-once",
    "A handler is called at most once.",
    (*_ONE_HANDLER, Resolve("p1", "2")),
    "Promises/A+ 2.2.2.3, 2.2.3.3",
)
HANDLERS_NEVER_SYNCHRONOUS = _of_aplus(
    "promise.handlers-never-synchronous",
    "No handler is called while code of the program is on the stack.",
    (Deferred("p1"), _FULFIL, Then("p2", "p1", Handler("h1"))),
    "Promises/A+ 2.2.4",
)
HANDLERS_HAVE_NO_THIS = _of_aplus(
    "promise.handlers-have-no-this",
    "A handler is called as a plain function, with no `this`.",
    _ONE_HANDLER,
    "Promises/A+ 2.2.5",
    needs=("this",),
    optional=True,
)
HANDLERS_IN_ORDER = _of_aplus(
    "promise.handlers-in-order",
    "Handlers of one promise run in the order in which they were attached.",
    (*_WAITING, Then("p3", "p1", Handler("h2")), _FULFIL),
    "Promises/A+ 2.2.6",
)
RETURN_FULFILS = _of_result(
    "promise.return-fulfils",
    "A handler that returns a plain value fulfils the promise from `then` with it.",
    (Deferred("p1"), Then("p2", "p1", None, Handler("h1", returns="2")), Reject("p1", "1")),
    "Promises/A+ 2.2.7.1, 2.3.4",
)
THROW_REJECTS = _of_result(
    "promise.throw-rejects",
    "A handler that throws rejects the promise from `then` with what it threw.",
    (Deferred("p1"), Then("p2", "p1", Handler("h1", throws="error1")), _FULFIL),
    "Promises/A+ 2.2.7.2",
)
VALUE_PASSES_THROUGH = _of_result(
    "promise.value-passes-through",
    "With no handler for it, a value passes to the promise from `then`.",
    (Deferred("p1"), Then("p2", "p1"), _FULFIL),
    "Promises/A+ 2.2.7.3",
)
REASON_PASSES_THROUGH = _of_result(
    "promise.reason-passes-through",
    "With no handler for it, a reason passes to the promise from `then`.",
    (Deferred("p1"), Then("p2", "p1"), Reject("p1", "error1")),
    "Promises/A+ 2.2.7.4",
)
NON_CALLABLE_IGNORED = _of_result(
    "promise.non-callable-ignored",
    "An argument of `then` that is not a function counts as missing.",
    (Deferred("p1"), Then("p2", "p1", "2"), _FULFIL),
    "Promises/A+ 2.2.1",
    last_resort=True,
)
CATCH_IS_THEN = Rule(
    "promise.catch-is-then",
    "`catch(f)` does what `then(undefined, f)` does.",
    (Deferred("p1"), Catch("p2", "p1", Handler("h1", returns="1")), Reject("p1", "error1")),
    "ECMAScript, Promise.prototype.catch",
    needs=("catch",),
    last_resort=True,
)
