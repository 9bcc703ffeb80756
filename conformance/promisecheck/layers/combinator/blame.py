"""Finds the rule that answers for a death, and for a rule of the promise layer."""

from promisecheck.layers.combinator import rules
from promisecheck.layers.combinator.steps import CombineMany
from promisecheck.layers.combinator.traits import TRAITS
from promisecheck.layers.promise.blame import aim_of, answering_for
from promisecheck.model.program import Program, nodes
from promisecheck.model.rule import Profile, Rule
from promisecheck.model.scope import Scope


def for_death(program: Program, scope: Scope) -> Rule:
    if any(isinstance(node, CombineMany) for node in nodes(program)):
        return rules.MANY_INPUTS
    rule = aim_of(program) or rules.NEVER_CRASHES
    return in_this_layer(answering_for(rule, program, scope, TRAITS), scope)


def in_this_layer(rule: Rule, scope: Scope) -> Rule:
    """A promise rule that held in the promise layer's own search is not the one to blame."""
    if rule.layer == "combinator" or rule in scope.broken:
        return rule
    is_on_timing = rule.profile is Profile.EXACT
    return rules.RESULT_TAKES_ONE_JOB if is_on_timing else rules.PROMISE_RULES_HOLD
