"""Says which of this layer's rules is broken by what the monitor of tasks has seen."""

from promisecheck.layers.group import rules as of_tasks
from promisecheck.layers.sync import rules
from promisecheck.layers.sync.steps import Primitive
from promisecheck.model.rule import Rule

AFTER_NATIVE_CANCEL: dict[Primitive | None, Rule] = {
    None: rules.NATIVE_CANCEL_SPARES_SLOTS,
    "lock": rules.NATIVE_CANCEL_SPARES_SLOTS,
    "semaphore": rules.NATIVE_CANCEL_SPARES_SLOTS,
    "condition": rules.NATIVE_CANCEL_SPARES_NOTICES,
    "queue": rules.NATIVE_CANCEL_SPARES_ITEMS,
}


def at_primitive(rule: Rule, has_cleared: bool) -> Rule:
    """For a rule of the group layer that broke at a primitive."""
    if rule is of_tasks.WAITS_END_WHEN_DUE:
        return rules.CLEAR_SPARES_WOKEN if has_cleared else rules.EVENT_WAKES_ALL
    is_error = rule in (of_tasks.NO_STRAY_ERROR, of_tasks.BLOCKS_PASS_ERRORS)
    return rules.NO_STRAY_ERROR if is_error else rules.CANCELS_PASS_THROUGH
