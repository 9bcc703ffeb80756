"""Rules on the combinators and `finally` as ECMAScript has them."""

from promisecheck.layers.combinator.steps import Combinator, Combine, CombineMany, Finally
from promisecheck.layers.promise.rules import jobs
from promisecheck.layers.promise.steps import (
    Answer,
    Deferred,
    Handler,
    Reject,
    Resolve,
    Then,
    Thenable,
)
from promisecheck.model.program import Program, Step
from promisecheck.model.rule import Profile, Rule


def _rule(name: str, claim: str, *example: Step, last_resort: bool = False) -> Rule:
    """It is about the method that its example calls."""
    method = next((step.combinator for step in example if isinstance(step, Combine)), "finally")
    section = "Promise.prototype.finally" if method == "finally" else f"Promise.{method}"
    rule_id, source = f"combinator.{name}", f"ECMAScript, {section}"
    return Rule(rule_id, claim, example, source, needs=(method,), last_resort=last_resort)


def _of_two(combinator: Combinator) -> Program:
    return Deferred("p1"), Deferred("p2"), Combine("p3", combinator, ("p1", "p2"))


_FULFIL_1, _FULFIL_2 = Resolve("p1", "1"), Resolve("p2", "2")
_REJECT_1, _REJECT_2 = Reject("p1", "error1"), Reject("p2", "error2")

ALL_IN_INPUT_ORDER = _rule(
    "all-in-input-order",
    "Once every input has fulfilled, `all` is fulfilled with their values in input order.",
    *(*_of_two("all"), _FULFIL_2, _FULFIL_1),
)
ALL_WAITS = _rule(
    "all-waits",
    "`all` stays pending while an input is pending and none has rejected.",
    *(*_of_two("all"), _FULFIL_2),
)
ALL_REJECTS = _rule(
    "all-rejects",
    "When an input rejects, `all` is rejected with that reason, and waits for no other.",
    *(*_of_two("all"), _REJECT_2),
)
ALL_FIRST_REJECTION_WINS = _rule(
    "all-first-rejection-wins",
    "`all` takes the reason of the first input to reject; of those rejected already, the leftmost.",
    *(*_of_two("all"), _REJECT_2, _REJECT_1),
)
ALL_OF_NOTHING = _rule(
    "all-of-nothing", "`all([])` is fulfilled with an empty list.", Combine("p1", "all")
)

ALL_SETTLED_IN_INPUT_ORDER = _rule(
    "all-settled-in-input-order",
    "`allSettled` is fulfilled with each input's status and value or reason, in input order.",
    *(*_of_two("allSettled"), _REJECT_2, _FULFIL_1),
)
ALL_SETTLED_WAITS = _rule(
    "all-settled-waits",
    "`allSettled` stays pending while an input is pending.",
    *(*_of_two("allSettled"), _REJECT_2),
)
ALL_SETTLED_NEVER_REJECTS = _rule(
    "all-settled-never-rejects",
    "No input makes `allSettled` reject.",
    *(Deferred("p1"), Combine("p2", "allSettled", ("p1",)), _REJECT_1),
)
ALL_SETTLED_OF_NOTHING = _rule(
    "all-settled-of-nothing",
    "`allSettled([])` is fulfilled with an empty list.",
    Combine("p1", "allSettled"),
)

ANY_FULFILS = _rule(
    "any-fulfils",
    "When an input fulfils, `any` is fulfilled with that value, and waits for no other.",
    *(*_of_two("any"), _FULFIL_2),
)
ANY_WAITS = _rule(
    "any-waits",
    "`any` stays pending while an input is pending and none has fulfilled.",
    *(*_of_two("any"), _REJECT_2),
)
ANY_FIRST_VALUE_WINS = _rule(
    "any-first-value-wins",
    "`any` takes the value of the first input to fulfil; of those fulfilled already, the leftmost.",
    *(*_of_two("any"), _FULFIL_2, _FULFIL_1),
)
ANY_AGGREGATES_IN_INPUT_ORDER = _rule(
    "any-aggregates-in-input-order",
    "Once every input has rejected, `any` gives an AggregateError of the reasons in input order.",
    *(*_of_two("any"), _REJECT_2, _REJECT_1),
)
ANY_OF_NOTHING = _rule(
    "any-of-nothing",
    "`any([])` is rejected with an AggregateError of no errors.",
    Combine("p1", "any"),
)

RACE_SETTLES = _rule(
    "race-settles",
    "When an input settles, `race` takes its outcome, and waits for no other.",
    *(*_of_two("race"), _REJECT_2),
)
RACE_WAITS = _rule("race-waits", "`race` stays pending while every input is.", *_of_two("race"))
RACE_FIRST_WINS = _rule(
    "race-first-wins",
    "`race` is won by the first input to settle; of those settled already, by the leftmost.",
    *(Deferred("p1"), _FULFIL_1, Combine("p2", "race", ("p1", "2"))),
)
RACE_OF_NOTHING = _rule("race-of-nothing", "`race([])` stays pending.", Combine("p1", "race"))

INPUTS_ARE_ADOPTED = _rule(
    "inputs-are-adopted",
    "A combinator adopts each input to the end, and leaves no promise or thenable in its result.",
    Thenable("t1", (Answer("t1", "resolve", "1"),)),
    Thenable("t2", (Answer("t2", "resolve", "t1"),)),
    Combine("p1", "all", ("t2",)),
)
INPUT_COUNTS_ONCE = _rule(
    "input-counts-once",
    "An input that calls back more than once does not stand in for one that is pending.",
    Thenable("t1", (Answer("t1", "resolve", "1"), Answer("t1", "resolve", "2"))),
    Deferred("p1"),
    Combine("p2", "all", ("t1", "p1")),
)
INPUT_KEEPS_FIRST_ANSWER = _rule(
    "input-keeps-first-answer",
    "Of an input that calls back more than once, a combinator takes only the first answer.",
    Thenable("t1", (Answer("t1", "resolve", "1"), Answer("t1", "resolve", "2"))),
    Combine("p1", "all", ("t1",)),
)
INPUT_THEN_CALLED_ONCE = _rule(
    "input-then-called-once",
    "A thenable's `then` is called once for each time that it is an input.",
    *(Thenable("t1"), Combine("p1", "all", ("t1",))),
    last_resort=True,
)
INPUT_LIST_UNTOUCHED = _rule(
    "input-list-untouched",
    "A combinator does not change the list that it was given.",
    *(Deferred("p1"), Combine("p2", "all", ("p1",)), _FULFIL_1),
)
INPUTS_COUNT_AS_HANDLED = Rule(
    "combinator.inputs-count-as-handled",
    "A combinator or `finally` handles its inputs, and its own promise is reported like any other.",
    (*_of_two("all"), _REJECT_1, _REJECT_2),
    "Node.js, the event unhandledRejection",
    needs=("all", "reports"),
    last_resort=True,
)
BASE_EXCEPTION_PASSES = Rule(
    "combinator.base-exception-passes",
    "An input that is rejected with a bare BaseException counts like any other rejected input.",
    (Deferred("p1"), Combine("p2", "all", ("p1",)), Reject("p1", "baseerror1")),
    needs=("all", "base-exceptions"),
    optional=True,
    last_resort=True,
)
MANY_INPUTS = Rule(
    "combinator.many-inputs",
    "A combinator gives the same kind of result for up to 20,000 inputs as for a few.",
    (CombineMany("p1", "all", 1025),),
    needs=("all",),
    last_resort=True,
)

FINALLY_RUNS = _rule(
    "finally-runs",
    "The callback of `finally` is called once, in a job, after the promise has settled either way.",
    *(Deferred("p1"), Finally("p2", "p1", Handler("h1")), _REJECT_1),
)
FINALLY_GETS_NOTHING = _rule(
    "finally-gets-nothing",
    "The callback of `finally` is called with no arguments.",
    *(Deferred("p1"), Finally("p2", "p1", Handler("h1")), _FULFIL_1),
)
FINALLY_KEEPS_OUTCOME = _rule(
    "finally-keeps-outcome",
    "Unless its callback fails, `finally` passes the outcome on, whatever the callback returns.",
    *(Deferred("p1"), Finally("p2", "p1", Handler("h1", returns="2")), _FULFIL_1),
)
FINALLY_FAILURE_REJECTS = _rule(
    "finally-failure-rejects",
    "If the callback of `finally` throws, or what it returns rejects, that is the new reason.",
    *(Deferred("p1"), Finally("p2", "p1", Handler("h1", throws="error2")), _REJECT_1),
)
FINALLY_WAITS = _rule(
    "finally-waits",
    "`finally` waits for a promise or thenable that its callback returns.",
    *(Deferred("p1"), Deferred("p2"), Finally("p3", "p1", Handler("h1", returns="p2")), _FULFIL_1),
)
FINALLY_IGNORES_NON_CALLABLE = _rule(
    "finally-ignores-non-callable",
    "Without a function, `finally` passes the outcome on.",
    *(Deferred("p1"), Finally("p2", "p1"), _FULFIL_1),
)

PROMISE_RULES_HOLD = Rule(
    "combinator.promise-rules-hold",
    "The rules of the promise layer also hold for the inputs and results of these methods.",
    (Deferred("p1"), Combine("p2", "all", ("p1",)), Then("p3", "p1", Handler("h1")), _FULFIL_1),
    needs=("all",),
    last_resort=True,
)
NEVER_CRASHES = Rule(
    "combinator.never-crashes",
    "A combinator or `finally` returns a promise, and neither throws, hangs nor crashes.",
    (Combine("p1", "all", ("1",)),),
    "ECMAScript, Properties of the Promise Constructor",
    needs=("all",),
    last_resort=True,
)
RESULT_TAKES_ONE_JOB = Rule(
    "combinator.result-takes-one-job",
    "A combinator learns of each input's outcome in one job, and settles within that job.",
    (Combine("p1", "all", ("1",)), Then("p2", "p1", Handler("h1")), *jobs.RULER),
    "ECMAScript, PerformPromiseAll and its siblings",
    Profile.EXACT,
    needs=("all", "then"),
    last_resort=True,
)
FINALLY_TAKES_THREE_JOBS = Rule(
    "combinator.finally-takes-three-jobs",
    "`finally` adopts a promise that waits for its callback's result: three jobs for a plain one.",
    (
        *(Deferred("p1"), _FULFIL_1),
        *(Finally("p2", "p1", Handler("h1")), Then("p3", "p2", Handler("h2"))),
        *jobs.RULER,
    ),
    "ECMAScript, Promise.prototype.finally",
    Profile.EXACT,
    needs=("finally",),
    last_resort=True,
)
