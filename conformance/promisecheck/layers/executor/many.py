"""Judges a `Many` step, whose run says by its own outcome whether all went well."""

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.dialects import Dialect, dialect_of, vias
from promisecheck.layers.executor.rules import bodies, host, yieldables
from promisecheck.layers.executor.steps import Item, Many, Shape
from promisecheck.layers.monitor import Violation, fault
from promisecheck.model.rule import Judgement, Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Crashed, Hung, Threw, Trace, Uncaught

RULES_OF_ITEM: dict[Item, set[Rule]] = {
    "promise": {bodies.VALUES_SENT_IN},
    "pending": {bodies.VALUES_SENT_IN, bodies.WAITS},
    "thenable": {yieldables.THENABLES_AWAITED},
    "thunk": {yieldables.THUNKS_AWAITED},
    "generator": {yieldables.GENERATORS_NEST},
    "plain": {yieldables.OTHER_VALUES_COME_BACK, yieldables.PLAIN_MEMBERS_KEPT},
}
RULES_OF_SHAPE: dict[Shape, set[Rule]] = {
    "list": {yieldables.LISTS_KEEP_ORDER, yieldables.COLLECTIONS_WAIT_FOR_ALL},
    "dict": {yieldables.DICTS_KEEP_KEYS, yieldables.COLLECTIONS_WAIT_FOR_ALL},
}


def rule_of(step: Many) -> Rule:
    match step:
        case Many(shape="list" | "dict"):
            return host.MANY_MEMBERS
        case Many(shape="line"):
            return host.LONG_LINES_FINISH
        case Many(shape="nest"):
            return yieldables.GENERATORS_NEST
        case Many(item="thunk"):
            return host.MANY_THUNKS
        case Many(item="thenable"):
            return host.MANY_THENABLES
    return host.MANY_YIELDS


def fits(step: Many, dialect: Dialect) -> bool:
    """Whether the dialect says what becomes of the step."""
    kind = "promise" if step.item == "pending" else step.item
    if step.rejecting and (kind == "plain" or step.is_chain):
        return False
    if step.shape == "sequence":
        return dialect.treats(kind) == ("returned" if kind == "plain" else "awaited")
    if not step.is_chain:
        member = dialect.treats_member(kind, keyed=step.shape == "dict")
        return step.shape in dialect.awaited and member is not None
    return kind == "promise" and (step.shape == "line" or "generator" in dialect.awaited)


def is_masked(step: Many, scope: Scope) -> bool:
    """Whether a rule that is known to be broken would make the program fail at any size."""
    plainer = {bodies.RETURN_FULFILS, bodies.PENDING_UNTIL_END, *RULES_OF_ITEM[step.item]}
    plainer |= RULES_OF_SHAPE.get(step.shape, set())
    if step.rejecting:
        plainer |= {bodies.REJECTIONS_THROWN_IN, bodies.GOES_ON_AFTER_ERROR, bodies.THROW_REJECTS}
        plainer.add(yieldables.MEMBER_FAILURE_THROWN_IN)
    return bool(plainer & scope.broken)


def judge(step: Many, trace: Trace, scope: Scope) -> Judgement:
    if not fits(step, dialect_of(step.via or vias(scope.features)[0], scope)):
        return Judgement([], set())
    rule = rule_of(step)
    if _went_well(trace):
        return Judgement([], {rule})
    if is_masked(step, scope):
        return Judgement([], set())
    observed = f"{step.id} stayed pending"
    for event in trace:
        if isinstance(event, Threw | Uncaught | Crashed | Hung):
            observed = fault(rule, event).observation.words()[1]
        elif isinstance(event, e.Settled):
            observed = f"{step.id} was {event.state} with {event.value}"
    violation = Violation(rule, f"{step.id} is fulfilled with true", observed, derails=True)
    return Judgement([violation], set())


def _went_well(trace: Trace) -> bool:
    seen = [(event.state, event.value) for event in trace if isinstance(event, e.Settled)]
    return seen == [("fulfilled", "true")]
