"""The ways in which a call may settle, given how its tasks have ended so far."""

from promisecheck.layers.limit import rules
from promisecheck.layers.limit.events import Settled
from promisecheck.layers.limit.monitor.state import Call, TaskState
from promisecheck.model.observation import Outcomes
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Outcome
from promisecheck.model.values import ANY_ERROR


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
    if call.task_cancelled:
        collects = call.slots.kind == "gather"
        return rules.GATHER_SURVIVES_CANCEL if collects else rules.CANCEL_LOSES_NO_RESULT
    if call.decided or (call.failures and call.settled and call.settled.state == "rejected"):
        return call.slots.result_rule()
    return rules.WAITS_FOR_TASKS


def observation(call: Call, bare: bool) -> Outcomes:
    """How the call stands, beside the ways in which it might."""
    kind, expected = call.slots.kind, list[Outcome | None]()
    if call.cancelled or not call.decided:
        expected.append(None)
    if call.cancelled:
        expected.append(Outcome("rejected", ANY_ERROR))
    elif kind != "gather":
        expected += (Outcome("rejected", _value(task)) for task in call.failures)
    if not call.unended and (kind == "gather" or all(task.how == "ok" for task in call.tasks)):
        items = ", ".join(_record(task, bare or kind != "gather") for task in call.tasks)
        expected.append(Outcome("fulfilled", items if kind == "limiter" else f"[{items}]"))
    observed = (call.settled.outcome,) if call.settled else ()
    return Outcomes(Settled.named(call.name), tuple(expected), observed)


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
    return ANY_ERROR if task.how == "cancel" else task.value
