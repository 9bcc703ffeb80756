"""The traits of the combinator layer, and what those of the promise layer mean for its rules."""

from promisecheck.layers.combinator.rules import dialects, standard
from promisecheck.layers.combinator.steps import Combine, CombineMany
from promisecheck.layers.promise import traits as promise
from promisecheck.layers.promise.rules.dialects import UNADOPTED_IS_VALUE
from promisecheck.model.program import Node
from promisecheck.model.scope import Scope
from promisecheck.model.traits import Departure, Trait
from promisecheck.model.values import kind

_OF_THENABLES = (
    standard.INPUTS_ARE_ADOPTED,
    standard.INPUT_COUNTS_ONCE,
    standard.INPUT_KEEPS_FIRST_ANSWER,
    standard.INPUT_THEN_CALLED_ONCE,
)

INPUTS = Trait(
    "inputs", "any", promises=Departure(dialects.PLAIN_INPUT_REFUSED, excludes=_OF_THENABLES)
)
ALL_FAILURE = Trait(
    "all_failure",
    "at-once",
    after_all=Departure(
        dialects.ALL_REJECTS_LAST, (standard.ALL_REJECTS, standard.ALL_FIRST_REJECTION_WINS)
    ),
)
ALL_SETTLED_ENTRIES = Trait(
    "all_settled_entries",
    "records",
    bare=Departure(dialects.ALL_SETTLED_LISTS_BARE, (standard.ALL_SETTLED_IN_INPUT_ORDER,)),
)
ANY_LOSERS = Trait("any_losers", "continue", cancelled=Departure(dialects.ANY_CANCELS_LOSERS))
EMPTY_ANY = Trait(
    "empty_any",
    "rejects",
    pending=Departure(dialects.ANY_OF_NOTHING_WAITS, (standard.ANY_OF_NOTHING,)),
)
OWN_TRAITS = (INPUTS, ALL_FAILURE, ALL_SETTLED_ENTRIES, ANY_LOSERS, EMPTY_ANY)

_NO_THENABLES = Departure(UNADOPTED_IS_VALUE, excludes=_OF_THENABLES)
TRAITS = (
    *promise.TRAITS,
    *OWN_TRAITS,
    Trait(
        "dispatch",
        "queued",
        inline=Departure(dialects.FINALLY_RUNS_INLINE, (standard.FINALLY_RUNS,)),
    ),
    Trait(
        "adoption",
        "any",
        own=_NO_THENABLES,
        own_from_handler=_NO_THENABLES,
        none=Departure(UNADOPTED_IS_VALUE, excludes=(*_OF_THENABLES, standard.FINALLY_WAITS)),
    ),
)


def admits(node: Node, scope: Scope) -> bool:
    """Whether the dialect has this step."""
    match node:
        case Combine() if INPUTS.of(scope) == "promises":
            return all(kind(value) == "p" for value in node.inputs)
        case CombineMany(timing="plain") if INPUTS.of(scope) == "promises":
            return False
        case CombineMany(combinator="any", timing="ascending" | "descending"):
            # The step would go on to settle the losers.
            wins = node.last_differs or not node.rejecting
            return not (wins and ANY_LOSERS.of(scope) == "cancelled")
    return promise.admits(node, scope)
