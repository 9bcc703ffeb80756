"""Rules that a trait selects, and those on what only some targets have."""

from functools import partial

from promisecheck.layers.promise import steps as s
from promisecheck.model.rule import Rule, only_with

_on_cancelling = partial(only_with("cancel"), last_resort=True)
_P1, _FULFIL = s.Deferred("p1"), s.Resolve("p1", "1")
_H1, _H2, _H3, _H4 = map(s.Handler, ("h1", "h2", "h3", "h4"))
_ATTACHING = s.Handler("h1", (s.Then("p3", "p1", _H2),))
_THROWING = s.Handler("h1", throws="error1")

SECOND_SETTLE_RAISES = Rule(
    "promise.second-settle-raises",
    "A second resolve or reject raises, and changes nothing.",
    (_P1, _FULFIL, _FULFIL),
    "the trait second_settle",
)
CONFLICTING_SETTLE_RAISES = Rule(
    "promise.conflicting-settle-raises",
    "A second resolve or reject changes nothing, and raises unless it repeats the first.",
    (_P1, _FULFIL, _FULFIL, s.Resolve("p1", "2")),
    "the trait second_settle",
)
HANDLERS_RUN_INLINE = Rule(
    "promise.handlers-run-inline",
    "A handler is called before the program's outermost call into the target returns.",
    (_P1, s.Then("p2", "p1", _H1), _FULFIL),
    "the trait dispatch",
)
EARLY_HANDLERS_IN_ORDER = Rule(
    "promise.early-handlers-in-order",
    "Handlers that were attached while their promise was pending run in that order.",
    (_P1, s.Then("p2", "p1", _H1), s.Then("p3", "p1", _H2), _FULFIL),
    "the trait reentrant_handler",
)
REENTRANT_HANDLER_OVERTAKES = Rule(
    "promise.reentrant-handler-overtakes",
    "A handler that is attached while those of its promise are running goes ahead of the rest.",
    (_P1, s.Then("p2", "p1", _ATTACHING), s.Then("p4", "p1", _H3), _FULFIL),
    "the trait reentrant_handler",
)
HANDLERS_CHANGE_NOTHING = Rule(
    "promise.handlers-change-nothing",
    "What a handler of a future returns or throws affects neither the outcome nor other handlers.",
    (_P1, s.Observe("p1", _THROWING, _H2), s.Observe("p1", _H3, _H4), _FULFIL),
    "the trait chaining",
    last_resort=True,
)
CHAINS_IN_PLACE = Rule(
    "promise.chains-in-place",
    "What a piped handler returns or throws is the future's outcome for all later handlers.",
    (_P1, s.Pipe("p1", s.Handler("h1", returns="2"), _H2), _FULFIL),
    "the trait chaining",
    last_resort=True,
)
UNADOPTED_IS_VALUE = Rule(
    "promise.unadopted-is-value",
    "A promise or thenable of a kind that the target does not adopt is a plain value.",
    (s.answering("t1", "1"), _P1, s.Resolve("p1", "t1")),
    "the trait adoption",
)
ODD_REASON_NOT_LOST = Rule(
    "promise.odd-reason-not-lost",
    "Given anything but an ordinary exception, reject raises and changes nothing, or it rejects.",
    (_P1, s.Reject("p1", "1")),
    "the trait reasons",
    last_resort=True,
)
CANCEL_SETTLES = _on_cancelling(
    "promise.cancel-settles",
    "A pending promise that is cancelled is rejected for good, and its handlers hear of it.",
    (_P1, s.Cancel("p1"), _FULFIL),
)
LATE_CANCEL_IGNORED = _on_cancelling(
    "promise.late-cancel-ignored",
    "Cancelling a settled promise changes nothing, even before its handlers have run.",
    (_P1, _FULFIL, s.Cancel("p1")),
)
