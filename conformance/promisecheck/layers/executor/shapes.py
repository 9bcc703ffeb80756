"""The large programs: which to try, and how to judge one."""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.dialects import Dialect, dialect_of, vias
from promisecheck.layers.executor.rules import bodies, host, yieldables
from promisecheck.layers.executor.steps import (
    CallBack,
    Collection,
    Deferred,
    Item,
    Many,
    Nested,
    Reject,
    Shape,
    Start,
    Thunk,
    Yield,
)
from promisecheck.layers.monitor import fault
from promisecheck.layers.sizes import EDGES, EVERY_SIZE_UP_TO, LARGEST
from promisecheck.model.layer import Scope
from promisecheck.model.program import Program
from promisecheck.model.rule import Judgement, Rule, Violation
from promisecheck.model.trace import Crashed, Hung, Threw, Trace, Uncaught

SMALL_SIZES = (1, 2, 3, 4, 10, 40)
"""What the reducer tries. The least size that overflows the driver's stack may fit a script's."""
EVERY_VARIANT_UP_TO = 33
_EVERY_SIZE = range(1, EVERY_SIZE_UP_TO + 1)
SIZES: dict[Shape, Sequence[int]] = {
    "sequence": (LARGEST,),  # It passes through every smaller size on its way.
    "list": (*_EVERY_SIZE, 1025),
    "dict": (*_EVERY_SIZE, 1025),
    "line": EDGES,
    "nest": _EVERY_SIZE,
}
SIZES_IN_PYTHON = SIZES | {
    "sequence": (1100,),
    "list": (*range(1, 101), 127, 128, 129, 255, 256, 257, 1025),
    "dict": (*EDGES, 1025),
    "nest": range(1, 66),
}
"""Its stack overflows much sooner, and starting a nested generator is a call."""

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


def is_masked(step: Many, scope: Scope) -> bool:
    """Whether a rule that is known to be broken would make the program fail at any size."""
    plainer = {bodies.RETURN_FULFILS, bodies.PENDING_UNTIL_END, *RULES_OF_ITEM[step.item]}
    plainer |= RULES_OF_SHAPE.get(step.shape, set())
    if step.rejecting:
        plainer |= {bodies.REJECTIONS_THROWN_IN, bodies.GOES_ON_AFTER_ERROR, bodies.THROW_REJECTS}
        plainer.add(yieldables.MEMBER_FAILURE_THROWN_IN)
    return bool(plainer & scope.broken)


def judge(step: Many, trace: Trace, scope: Scope) -> Judgement:
    if not _fits(step, dialect_of(step.via or vias(scope.features)[0], scope)):
        return Judgement([], set())
    rule = rule_of(step)
    if went_well(trace):
        return Judgement([], {rule})
    if is_masked(step, scope):
        return Judgement([], set())
    observed = f"{step.id} stayed pending"
    for event in trace:
        if isinstance(event, Threw | Uncaught | Crashed | Hung):
            observed = fault(rule, event).violation.observed
        elif isinstance(event, e.Settled):
            observed = f"{step.id} was {event.state} with {event.value}"
    violation = Violation(rule, f"{step.id} is fulfilled with true", observed, derails=True)
    return Judgement([violation], set())


def went_well(trace: Trace) -> bool:
    seen = [(event.state, event.value) for event in trace if isinstance(event, e.Settled)]
    return seen == [("fulfilled", "true")]


def programs(scope: Scope, random: Random) -> Iterator[Program]:
    variants = [
        variant
        for variant in _variants(scope)
        if rule_of(variant) not in scope.broken and not is_masked(variant, scope)
    ]
    for shape, sizes in (SIZES_IN_PYTHON if "coroutines" in scope.features else SIZES).items():
        alike = [variant for variant in variants if variant.shape == shape]
        # A run that expects a failure learns nothing of the other members.
        thorough = [each for each in alike if not each.rejecting and each.item != "plain"]
        for size in sizes if thorough else ():
            if shape == "sequence" or (size in EDGES and size <= EVERY_VARIANT_UP_TO):
                chosen = alike
            else:
                chosen = list(dict.fromkeys((random.choice(thorough), random.choice(alike))))
            yield from ((replace(variant, size=size),) for variant in chosen)
    yield from spelt_out(scope)


def spelt_out(scope: Scope) -> Iterator[Program]:
    """Wide, deep and repeated shapes, in ordinary steps so that the monitor sees all."""
    if scope.broken:
        return
    start = Deferred("p1"), Deferred("p2")
    if scope.allows(yieldables.MEMBER_FAILURE_THROWN_IN):
        for size in (9, 33, 129):
            wide = Collection("c1", ("p1", *["p2"] * (size - 1)))
            yield *start, wide, Start("r1", (Yield("c1"),)), Reject("p1", "error1")
    if scope.allows(yieldables.THUNK_CALLED_ONCE):
        thunks = Thunk("f1"), CallBack("f1"), Thunk("f2"), CallBack("f2")
        for keyed in (False, True):
            yield *thunks, Collection("c1", ("f1", "f2"), keyed), Start("r1", (Yield("c1"),) * 2)
    if scope.allows(yieldables.GENERATORS_NEST):
        for depth in (9, 17, 33):
            outer = (Nested(f"g{n + 1}", (Yield(f"g{n}", escapes=True),)) for n in range(1, depth))
            yield Nested("g1", throws="error1"), *outer, Start("r1", (Yield(f"g{depth}"),))


def _variants(scope: Scope) -> Iterator[Many]:
    ways = vias(scope.features)
    for via in (None, "await") if "await" in ways[1:] else (None,):
        dialect = dialect_of(via or ways[0], scope)
        candidates = [
            Many("r1", shape, 1, item, rejecting, via)
            for shape in SIZES
            for item in RULES_OF_ITEM
            for rejecting in (False, True)
        ]
        yield from (candidate for candidate in candidates if _fits(candidate, dialect))


def _fits(step: Many, dialect: Dialect) -> bool:
    kind = "promise" if step.item == "pending" else step.item
    if step.rejecting and (kind == "plain" or step.is_chain):
        return False
    if step.shape == "sequence":
        return dialect.treats(kind) == ("returned" if kind == "plain" else "awaited")
    if not step.is_chain:
        member = dialect.treats_member(kind, keyed=step.shape == "dict")
        return step.shape in dialect.awaited and member is not None
    return kind == "promise" and (step.shape == "line" or "generator" in dialect.awaited)
