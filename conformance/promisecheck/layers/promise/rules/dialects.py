"""Rules that a trait selects, and those on what only some targets have."""

from promisecheck.layers.promise.steps import (
    Answer,
    Cancel,
    Deferred,
    Handler,
    Observe,
    Pipe,
    Reject,
    Resolve,
    Then,
    Thenable,
)
from promisecheck.model.rule import Rule

_FULFIL = Resolve("p1", "1")

SECOND_SETTLE_RAISES = Rule(
    "promise.second-settle-raises",
    "A second resolve or reject raises, and changes nothing.",
    (Deferred("p1"), _FULFIL, _FULFIL),
    "the trait second_settle",
)
CONFLICTING_SETTLE_RAISES = Rule(
    "promise.conflicting-settle-raises",
    "A second resolve or reject changes nothing, and raises unless it repeats the first.",
    (Deferred("p1"), _FULFIL, _FULFIL, Resolve("p1", "2")),
    "the trait second_settle",
)
HANDLERS_RUN_INLINE = Rule(
    "promise.handlers-run-inline",
    "A handler is called before the program's outermost call into the target returns.",
    (Deferred("p1"), Then("p2", "p1", Handler("h1")), _FULFIL),
    "the trait dispatch",
)
EARLY_HANDLERS_IN_ORDER = Rule(
    "promise.early-handlers-in-order",
    "Handlers that were attached while their promise was pending run in that order.",
    (Deferred("p1"), Then("p2", "p1", Handler("h1")), Then("p3", "p1", Handler("h2")), _FULFIL),
    "the trait reentrant_handler",
)
REENTRANT_HANDLER_OVERTAKES = Rule(
    "promise.reentrant-handler-overtakes",
    "A handler that is attached while those of its promise are running goes ahead of the rest.",
    (
        Deferred("p1"),
        Then("p2", "p1", Handler("h1", (Then("p3", "p1", Handler("h2")),))),
        Then("p4", "p1", Handler("h3")),
        _FULFIL,
    ),
    "the trait reentrant_handler",
)
HANDLERS_CHANGE_NOTHING = Rule(
    "promise.handlers-change-nothing",
    "What a handler of a future returns or throws affects neither the outcome nor other handlers.",
    (
        Deferred("p1"),
        Observe("p1", Handler("h1", throws="error1"), Handler("h2")),
        Observe("p1", Handler("h3"), Handler("h4")),
        _FULFIL,
    ),
    "the trait chaining",
    last_resort=True,
)
CHAINS_IN_PLACE = Rule(
    "promise.chains-in-place",
    "What a piped handler returns or throws is the future's outcome for all later handlers.",
    (Deferred("p1"), Pipe("p1", Handler("h1", returns="2"), Handler("h2")), _FULFIL),
    "the trait chaining",
    last_resort=True,
)
UNADOPTED_IS_VALUE = Rule(
    "promise.unadopted-is-value",
    "A promise or thenable of a kind that the target does not adopt is a plain value.",
    (Thenable("t1", (Answer("t1", "resolve", "1"),)), Deferred("p1"), Resolve("p1", "t1")),
    "the trait adoption",
)
ODD_REASON_NOT_LOST = Rule(
    "promise.odd-reason-not-lost",
    "Given anything but an ordinary exception, reject raises and changes nothing, or it rejects.",
    (Deferred("p1"), Reject("p1", "1")),
    "the trait reasons",
    last_resort=True,
)
CANCEL_SETTLES = Rule(
    "promise.cancel-settles",
    "A pending promise that is cancelled is rejected for good, and its handlers hear of it.",
    (Deferred("p1"), Cancel("p1"), _FULFIL),
    needs=("cancel",),
    optional=True,
    last_resort=True,
)
LATE_CANCEL_IGNORED = Rule(
    "promise.late-cancel-ignored",
    "Cancelling a settled promise changes nothing, even before its handlers have run.",
    (Deferred("p1"), _FULFIL, Cancel("p1")),
    needs=("cancel",),
    optional=True,
    last_resort=True,
)
