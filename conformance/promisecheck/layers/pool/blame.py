"""Says which rule a pool breaks when it stops working, or fails to deliver an outcome."""

from promisecheck.layers.pool import rules
from promisecheck.layers.pool.steps import FAILURES, WorkEnding
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope


def for_breakdown(suspects: list[Rule], scope: Scope, otherwise: Rule) -> Rule:
    """`suspects` are about what came before and might do harm, oldest first."""
    if not suspects or not scope.wants(otherwise):
        return otherwise
    return next((rule for rule in suspects if rule in scope.broken), suspects[-1])


def for_outcome(ending: WorkEnding, is_cancelled: bool, scope: Scope) -> Rule:
    plain = rules.DELIVERY["error" if ending in FAILURES else "value"]
    if plain in scope.broken:
        return plain
    return rules.CANCELLED_COMPLETES if is_cancelled else rules.DELIVERY[ending]
