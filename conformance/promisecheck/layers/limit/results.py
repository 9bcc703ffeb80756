"""The ways in which a call may settle, given how its tasks have ended so far."""

from promisecheck.layers.limit import rules
from promisecheck.layers.limit.events import Settled
from promisecheck.layers.limit.state import Call, TaskState
from promisecheck.model.rule import Rule


def allows(call: Call, settled: Settled, bare: bool) -> bool:
    """`bare` says that `gather` gives values and errors as they are, and not records."""
    kind = call.slots.kind
    if settled.state == "rejected":
        # Each library has an error of its own for cancellation.
        reasons = (task.how == "cancel" or task.value == settled.value for task in call.failures)
        return call.cancelled or (kind != "gather" and any(reasons))
    if kind == "gather" and settled.items is not None and len(settled.items) == len(call.tasks):
        pairs = zip(call.tasks, settled.items, strict=True)
        return all(_is_record_of(task, item, bare) for task, item in pairs)
    if kind == "gather" or call.unended or call.failures:
        return False
    values = tuple(task.value for task in call.tasks)
    return values == ((settled.value,) if kind == "limiter" else settled.items)


def rule_for(call: Call) -> Rule:
    """The rule that says how the call settles."""
    if not call.tasks:
        return rules.EMPTY_INPUT
    if call.cancelled:
        return rules.CANCEL_LOSES_NO_RESULT
    if call.lost_a_task:
        collects = call.slots.kind == "gather"
        return rules.GATHER_SURVIVES_CANCEL if collects else rules.CANCEL_LOSES_NO_RESULT
    if call.decided or (call.failures and call.settled and call.settled.state == "rejected"):
        return call.slots.result_rule()
    return rules.WAITS_FOR_TASKS


def expected(call: Call, bare: bool) -> str:
    kind = call.slots.kind
    if call.cancelled:
        return f"{call.name} rejected, or fulfilled with what its tasks gave"
    if not call.decided:
        return f"{call.name} pending"
    if kind != "gather" and call.failures:
        return f"{call.name} rejected with {' or '.join(map(_value, call.failures))}"
    items = ", ".join(_record(task, bare or kind != "gather") for task in call.tasks)
    return f"{call.name} fulfilled with {items if kind == 'limiter' else f'[{items}]'}"


def describe(settled: Settled) -> str:
    return str(settled)


def _is_record_of(task: TaskState, item: str, bare: bool) -> bool:
    if task.how == "cancel" or task.call.cancelled:
        # A trace spells an error that the program did not make by its class.
        is_error = item[:1].isupper() and item != "NaN" if bare else item.startswith("error ")
        if is_error:
            return True
    return task.how is not None and item == _record(task, bare)


def _record(task: TaskState, bare: bool) -> str:
    return _value(task) if bare else f"{'value' if task.how == 'ok' else 'error'} {_value(task)}"


def _value(task: TaskState) -> str:
    return "(its cancellation)" if task.how == "cancel" else task.value
