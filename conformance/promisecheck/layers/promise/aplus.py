"""Keeps the rules of Promises/A+ to the programs that it defines, which `--profile aplus` runs."""

from dataclasses import replace

from promisecheck.layers.core.steps import CommonStep
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.rules import RULES, state
from promisecheck.model.observation import (
    Detail,
    Outcomes,
)
from promisecheck.model.program import Node, Program, nodes, texts
from promisecheck.model.rule import Profile, Rule, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Outcome
from promisecheck.model.values import kind

NEGATIVE_ZERO = "-0"
"""Promises/A+ compares values with `===`, to which this is 0."""


def defines(program: Program) -> bool:
    return all(map(_defines, nodes(program))) and NEGATIVE_ZERO not in texts(program)


def narrowed(scope: Scope) -> Scope:
    """A scope for generating only such programs. Unlike the profile, it keeps traits."""
    beyond = {rule.id for rule in RULES if rule.profile is not Profile.APLUS}
    return replace(
        scope, inexpressible=scope.inexpressible | beyond, values=scope.values - {NEGATIVE_ZERO}
    )


def rule_in_place_of(found: Violation) -> Rule:
    """The rule that answers for one of Promises/A+ in any other program."""
    match found.observation:
        case Detail(expected=value) | Outcomes(expected=(Outcome(value=value),)):
            about_zero = value == NEGATIVE_ZERO
        case _:
            about_zero = False
    return state.ZERO_KEEPS_SIGN if about_zero else state.APLUS_RULES_HOLD


def _defines(node: Node) -> bool:
    """It has `then`, and takes an adapter's word on how a promise is made and settled."""
    match node:
        case s.Resolve():
            return kind(node.value) not in ("p", "t")
        case s.Thenable():
            return not node.recurs
    return isinstance(
        node,
        s.Deferred
        | s.Reject
        | s.Then
        | s.Handler
        | s.Fan
        | s.Answer
        | s.TaintPrimitives
        | CommonStep,
    )
