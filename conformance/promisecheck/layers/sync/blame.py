"""Says which of this layer's rules is at stake in what the monitor of tasks has seen."""

from promisecheck.layers.group import rules as of_tasks
from promisecheck.layers.sync import rules
from promisecheck.layers.sync.steps import Primitive
from promisecheck.model.rule import Rule


def for_native_cancel(primitive: Primitive | None) -> Rule:
    """So that what only a native cancel breaks hides nothing else. None stands for an event."""
    if primitive == "condition":
        return rules.NATIVE_CANCEL_SPARES_NOTICES
    if primitive == "queue":
        return rules.NATIVE_CANCEL_SPARES_ITEMS
    return rules.NATIVE_CANCEL_SPARES_SLOTS


def at_primitive(rule: Rule, has_cleared: bool) -> Rule:
    """For a rule of the group layer that broke at a primitive."""
    if rule is of_tasks.WAITS_END_WHEN_DUE:
        return rules.CLEAR_SPARES_WOKEN if has_cleared else rules.EVENT_WAKES_ALL
    is_error = rule in (of_tasks.NO_STRAY_ERROR, of_tasks.BLOCKS_PASS_ERRORS)
    return rules.NO_STRAY_ERROR if is_error else rules.CANCELS_PASS_THROUGH
