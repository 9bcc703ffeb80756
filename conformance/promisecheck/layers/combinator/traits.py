"""The traits of the combinator layer, and what those of the promise layer mean for its rules."""

from promisecheck.layers.combinator import dialect_rules as dialects
from promisecheck.layers.combinator import rules
from promisecheck.layers.promise import traits as promise
from promisecheck.layers.promise.rules.dialects import UNADOPTED_IS_VALUE
from promisecheck.model.traits import Departure, Trait

_OF_THENABLES = (
    rules.INPUTS_ARE_ADOPTED,
    rules.INPUT_COUNTS_ONCE,
    rules.INPUT_KEEPS_FIRST_ANSWER,
    rules.INPUT_THEN_CALLED_ONCE,
)

INPUTS = Trait(
    "inputs", "any", promises=Departure(dialects.PLAIN_INPUT_REFUSED, excludes=_OF_THENABLES)
)
ALL_FAILURE = Trait(
    "all_failure",
    "at-once",
    after_all=Departure(
        dialects.ALL_REJECTS_LAST, (rules.ALL_REJECTS, rules.ALL_FIRST_REJECTION_WINS)
    ),
)
ALL_SETTLED_ENTRIES = Trait(
    "all_settled_entries",
    "records",
    bare=Departure(dialects.ALL_SETTLED_LISTS_BARE, (rules.ALL_SETTLED_IN_INPUT_ORDER,)),
)
ANY_LOSERS = Trait("any_losers", "continue", cancelled=Departure(dialects.ANY_CANCELS_LOSERS))
EMPTY_ANY = Trait(
    "empty_any",
    "rejects",
    pending=Departure(dialects.ANY_OF_NOTHING_WAITS, (rules.ANY_OF_NOTHING,)),
)
OWN_TRAITS = (INPUTS, ALL_FAILURE, ALL_SETTLED_ENTRIES, ANY_LOSERS, EMPTY_ANY)

_NO_THENABLES = Departure(UNADOPTED_IS_VALUE, excludes=_OF_THENABLES)
TRAITS = (
    *promise.TRAITS,
    *OWN_TRAITS,
    Trait(
        "dispatch", "queued", inline=Departure(dialects.FINALLY_RUNS_INLINE, (rules.FINALLY_RUNS,))
    ),
    Trait(
        "adoption",
        "any",
        own=_NO_THENABLES,
        own_from_handler=_NO_THENABLES,
        none=Departure(UNADOPTED_IS_VALUE, excludes=(*_OF_THENABLES, rules.FINALLY_WAITS)),
    ),
)
