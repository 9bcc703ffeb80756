"""What the engine asks about a trace."""

from msgspec.structs import replace

from promisecheck.layers.combinator import rules
from promisecheck.layers.combinator.blame import in_this_layer
from promisecheck.layers.combinator.events import Combined
from promisecheck.layers.combinator.monitor.combinators import CombinatorMonitor
from promisecheck.layers.combinator.monitor.job_order import CombinatorJobOrderMonitor
from promisecheck.layers.combinator.traits import INPUTS, TRAITS
from promisecheck.layers.promise.events import Probed
from promisecheck.layers.promise.monitor.expectations import ended
from promisecheck.layers.promise.monitor.judge import judge_with
from promisecheck.model.program import Program
from promisecheck.model.rule import Judgement, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Outcome, Threw, Trace
from promisecheck.model.values import ANY_ERROR, kind


def judge(program: Program, trace: Trace, scope: Scope) -> Judgement:
    first = trace[0]
    is_plain = isinstance(first, Combined) and any(kind(each) != "p" for each in first.inputs)
    if is_plain and INPUTS.of(scope) == "promises":
        return _judge_refusal(trace)
    found = judge_with(CombinatorMonitor(scope), CombinatorJobOrderMonitor, TRAITS, program, trace)
    if not found.violations:
        found.exercised.add(rules.PROMISE_RULES_HOLD)
        return found
    violations = [replace(each, rule=in_this_layer(each.rule, scope)) for each in found.violations]
    return Judgement(violations, found.exercised)


def _judge_refusal(trace: Trace) -> Judgement:
    """The trace of a program that begins by giving a combinator a plain value."""
    rule, probe = rules.PLAIN_INPUT_REFUSED, trace[-1]
    calls = next(iter(probe.outcomes.values()), []) if isinstance(probe, Probed) else []
    outcome = calls[0] if calls else None
    if isinstance(trace[1], Threw) or (outcome and outcome.state == "rejected"):
        return Judgement([], {rule})
    accepted = ended(trace[0].subject, [Outcome("rejected", ANY_ERROR)], outcome)
    return Judgement([Violation(rule, accepted, len(trace) - 1, derails=True)], set())
