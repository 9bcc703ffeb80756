"""Says which rule is at stake in a cancel or an error: the most special one that applies."""

from collections.abc import Iterable

from promisecheck.layers.group import rules
from promisecheck.layers.group.monitor.state import Cause, Frame, Reach, Task
from promisecheck.model.program import Value
from promisecheck.model.rule import Rule
from promisecheck.model.values import kind

ODD_ERRORS = {"falsyerror": rules.FALSY_ERROR_COUNTS, "baseerror": rules.BASE_ERROR_COUNTS}


def for_delivery(cause: Cause, task: Task) -> Rule:
    """The rule that is kept if the task now raises a cancel, and broken if it does not."""
    if cause.is_native:
        return rules.NATIVE_CANCEL_IS_KEPT
    for index, block in reversed(task.left):
        if index > cause.since and block.kind == "shield":
            return rules.SHIELD_ENDS
        if index > cause.since and block.kind == "group" and block.outcome and block.outcome.errors:
            return rules.CANCEL_SURVIVES_ERRORS
    if cause in task.delivered:
        return rules.CANCEL_REPEATS
    if task.is_late or (cause.repeats and cause.since < task.since):
        return rules.LATE_CHILD_IS_CANCELLED
    if any(frame.kind == "shield" and frame.task is task for frame in cause.owner.outwards()):
        return rules.SHIELD_SPARES_INNER
    is_inherited = cause.owner.task is not task
    if cause.rule is rules.FAILURE_CANCELS_SIBLINGS:
        failed = (
            error for each in cause.owner.children if each.outcome for error in each.outcome.errors
        )
        return for_errors(failed, cause.rule if is_inherited else rules.FAILURE_CANCELS_BODY)
    if cause.rule is rules.BODY_FAILURE_CANCELS and cause.owner.body:
        return for_errors(cause.owner.body.errors, cause.rule)
    is_from_outside = is_inherited and cause.owner is not task.parent
    return rules.CANCEL_REACHES_CHILDREN if is_from_outside else cause.rule


def for_no_cancel(place: Frame, around: Reach) -> Rule:
    """The rule that is broken if a cancel with no cause is raised here, and kept if none is."""
    task, outwards = place.task, list(place.outwards())
    for cause in (each for each in around.held if each not in task.spent):
        if _shields(place) == _shields(cause.owner):
            return rules.SHIELD_HOLDS_INNER
        is_nested = any(block.kind == "shield" and at > cause.since for at, block in task.left)
        return rules.SHIELDS_NEST if is_nested else rules.SHIELD_HOLDS
    if around.seen or around.held:
        return rules.CANCEL_COMES_ONCE
    for _, block in task.left:
        can_cancel = block.kind == "timeout" or (block.kind == "cancel_scope" and block.by_hand)
        if can_cancel and task.delivered.isdisjoint(block.causes):
            return rules.CANCEL_STAYS_IN_BLOCK
    if any(frame.kind == "timeout" for frame in outwards):
        return rules.TIMEOUT_IS_NOT_EARLY
    return rules.SHIELDED_CALL_GOES_ON if task.is_shielded_call else rules.NO_CANCEL_IS_INVENTED


def for_taking(cause: Cause, block: Frame) -> Rule:
    """The rule that a block breaks by absorbing a cancel that stands for an outer cause."""
    if cause.is_native:
        return rules.NATIVE_CANCEL_IS_KEPT
    has_fired = block.kind == "timeout" and block.causes
    return rules.TIMEOUT_KEEPS_OUTER_CANCEL if has_fired else rules.CANCEL_PASSES_BLOCKS


def for_errors(errors: Iterable[Value], otherwise: Rule) -> Rule:
    return next(filter(None, map(ODD_ERRORS.get, map(kind, errors))), otherwise)


def after_native_cancel(rule: Rule) -> Rule:
    """So that what only a native cancel breaks hides nothing else."""
    return rule if rule is rules.NATIVE_CANCEL_IS_KEPT else rules.NATIVE_CANCEL_IS_HARMLESS


def _shields(frame: Frame) -> int:
    return sum(each.kind == "shield" for each in frame.outwards())
