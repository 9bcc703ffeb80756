"""Rules that a trait selects, and those on cancelled inputs."""

from promisecheck.layers.combinator.steps import Combine, Finally
from promisecheck.layers.promise.steps import Cancel, Deferred, Handler, Reject, Resolve
from promisecheck.model.rule import Rule

_TWO = (Deferred("p1"), Deferred("p2"))
_INPUTS = ("p1", "p2")

PLAIN_INPUT_REFUSED = Rule(
    "combinator.plain-input-refused",
    "Given a plain value as an input, `all` raises or is rejected.",
    (Combine("p1", "all", ("1",)),),
    "the trait inputs",
    needs=("all",),
)
ALL_REJECTS_LAST = Rule(
    "combinator.all-rejects-last",
    "`all` waits for every input, and then takes the reason of the leftmost that rejected.",
    (*_TWO, Combine("p3", "all", _INPUTS), Reject("p2", "error2"), Reject("p1", "error1")),
    "the trait all_failure",
    needs=("all",),
)
ALL_SETTLED_LISTS_BARE = Rule(
    "combinator.all-settled-lists-bare",
    "`allSettled` is fulfilled with each input's value or reason itself, in input order.",
    (*_TWO, Combine("p3", "allSettled", _INPUTS), Reject("p2", "error1"), Resolve("p1", "1")),
    "the trait all_settled_entries",
    needs=("allSettled",),
)
ANY_CANCELS_LOSERS = Rule(
    "combinator.any-cancels-losers",
    "When an input fulfils, `any` cancels those that are still pending.",
    (*_TWO, Combine("p3", "any", _INPUTS), Resolve("p1", "1")),
    "the trait any_losers",
    needs=("any",),
    last_resort=True,
)
ANY_OF_NOTHING_WAITS = Rule(
    "combinator.any-of-nothing-waits",
    "`any([])` stays pending.",
    (Combine("p1", "any"),),
    "the trait empty_any",
    needs=("any",),
)
FINALLY_RUNS_INLINE = Rule(
    "combinator.finally-runs-inline",
    "The callback of `finally` is called once, inline, after the promise has settled either way.",
    (Deferred("p1"), Finally("p2", "p1", Handler("h1")), Reject("p1", "error1")),
    "the trait dispatch",
    needs=("finally",),
)
CANCELLED_INPUT_FAILS = Rule(
    "combinator.cancelled-input-fails",
    "To `all`, `any` and `race` a cancelled input is a rejected one: none hangs on it or skips it.",
    (*_TWO, Combine("p3", "all", _INPUTS), Cancel("p1"), Resolve("p2", "1")),
    needs=("cancel", "all"),
    optional=True,
    last_resort=True,
)
ALL_SETTLED_OUTLASTS_CANCEL = Rule(
    "combinator.all-settled-outlasts-cancel",
    "`allSettled` lists a cancelled input as rejected, and goes on waiting for the others.",
    (*_TWO, Combine("p3", "allSettled", _INPUTS), Cancel("p1"), Resolve("p2", "1")),
    needs=("cancel", "allSettled"),
    optional=True,
    last_resort=True,
)
