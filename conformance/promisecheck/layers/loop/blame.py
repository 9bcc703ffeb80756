"""Says which rule a loop breaks when it stops working."""

from promisecheck.layers.loop import rules
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope


def for_breakdown(suspects: set[Rule], scope: Scope) -> Rule:
    """For a lost callback or an error. `suspects` are about what came before and might do harm."""
    if rules.CALLBACKS_RUN in scope.broken:
        return rules.CALLBACKS_RUN
    likeliest_first = (rules.ERROR_IS_ISOLATED, rules.LATE_CANCEL, rules.CANCEL_SPARES_OTHERS)
    return next((rule for rule in likeliest_first if rule in suspects), rules.CALLBACKS_RUN)
