"""The combinator layer: `all`, `allSettled`, `any`, `race` and `finally`."""

from collections.abc import Iterator
from itertools import product
from random import Random
from types import MappingProxyType
from typing import get_args

from msgspec.structs import astuple, replace

from promisecheck.layers.combinator import dialect_rules
from promisecheck.layers.combinator import rules as combinator_rules
from promisecheck.layers.combinator.combinations import BEHAVIOURS
from promisecheck.layers.combinator.dialect_monitor import DialectCombinatorMonitor
from promisecheck.layers.combinator.events import CombinatorEvent
from promisecheck.layers.combinator.generator import CombinatorGenerator, FutureCombinatorGenerator
from promisecheck.layers.combinator.job_order import CombinatorJobOrderMonitor
from promisecheck.layers.combinator.monitor import CombinatorMonitor
from promisecheck.layers.combinator.steps import (
    CombinatorStep,
    Combine,
    CombineMany,
    Finally,
    Timing,
)
from promisecheck.layers.combinator.traits import ANY_LOSERS, INPUTS, OWN_TRAITS, TRAITS
from promisecheck.layers.promise import PromiseLayer
from promisecheck.layers.promise.simpler import made_directly
from promisecheck.layers.promise.steps import Then
from promisecheck.layers.promise.traits import CHAINING, steered
from promisecheck.layers.sizes import LARGEST, at_every_size, smaller_sizes
from promisecheck.model.layer import Decoder, Scope
from promisecheck.model.program import Node, Program, nodes
from promisecheck.model.rule import Judgement, Rule, rules_in
from promisecheck.model.trace import Trace
from promisecheck.model.values import kind, plainer

METHODS = (*BEHAVIOURS, "finally")


class CombinatorLayer(PromiseLayer):
    name = "combinator"
    rules = rules_in(combinator_rules, dialect_rules)
    step_type = CombinatorStep
    event_type = CombinatorEvent
    features = MappingProxyType({**PromiseLayer.features, **{name: name for name in METHODS}})
    lacking = "combinators and no finally"
    needs_one_of = frozenset(METHODS)
    builds_on = ("promise",)
    programs = 6_000
    rules_on_misuse = (dialect_rules.PLAIN_INPUT_REFUSED,)

    dialect = TRAITS
    traits = MappingProxyType({trait.name: trait.values for trait in OWN_TRAITS})

    monitor = CombinatorMonitor
    dialect_monitor = DialectCombinatorMonitor
    job_order_monitor = CombinatorJobOrderMonitor

    def decoder(self, scope: Scope) -> Decoder:
        chains = CHAINING.of(scope) == "new"
        generator = CombinatorGenerator if chains else FutureCombinatorGenerator
        return generator(steered(self.dialect, scope))

    def admits(self, node: Node, scope: Scope) -> bool:
        promises_only = INPUTS.of(scope) == "promises"
        match node:
            case Combine() if promises_only:
                return all(kind(value) == "p" for value in node.inputs)
            case CombineMany(timing="plain") if promises_only:
                return False
            case CombineMany(combinator="any", timing="ascending" | "descending"):
                # The step would go on to settle the losers.
                wins = node.last_differs or not node.rejecting
                return not (wins and ANY_LOSERS.of(scope) == "cancelled")
        return super().admits(node, scope)

    def judge(self, program: Program, trace: Trace, scope: Scope) -> Judgement:
        """A promise rule that held in the promise layer's own search is not the one to blame."""
        violations, exercised = astuple(super().judge(program, trace, scope))
        catch_all, timing = (
            combinator_rules.PROMISE_RULES_HOLD,
            combinator_rules.RESULT_TAKES_ONE_JOB,
        )
        if not violations:
            exercised.add(catch_all)
        ours = [
            found
            if found.rule.layer == self.name or found.rule in scope.broken
            else replace(found, rule=timing if found.rule.profile is timing.profile else catch_all)
            for found in violations
        ]
        return Judgement(ours, exercised)

    def culprit(self, program: Program) -> Rule:
        many = any(isinstance(node, CombineMany) for node in nodes(program))
        return combinator_rules.MANY_INPUTS if many else super().culprit(program)

    def sizes(self, scope: Scope, random: Random) -> Iterator[Program]:
        return self.admitted(self._wide_programs(steered(self.dialect, scope), random), scope)

    def _wide_programs(self, scope: Scope, random: Random) -> Iterator[Program]:
        for combinator, behaviour in BEHAVIOURS.items():
            plain_rules = {behaviour.complete, behaviour.decided, behaviour.first_wins}
            if combinator not in scope.features or plain_rules & scope.broken:
                continue
            # Most inputs go the way that does not decide the result, so that all of them count.
            usual = CombineMany("p1", combinator, LARGEST, rejecting=combinator == "any")
            variants = [
                replace(usual, timing=timing, last_differs=last_differs)
                for timing, last_differs in product(get_args(Timing), (False, True))
                # A promise that is settled in the turn of the call may have a head start.
                if not (last_differs and combinator == "race" and timing in ("settled", "plain"))
            ]
            variants += [replace(usual, rejecting=not usual.rejecting)]
            for variant, size in at_every_size(variants, random):
                yield (replace(variant, size=size),)
            yield (replace(usual, timing="descending"),)

    def replacements(self, node: Node, scope: Scope) -> Iterator[Node]:
        yield from super().replacements(node, scope)
        match node:
            case Finally():
                yield Then(node.id, node.of, node.callback)
                yield Then(node.id, node.of, None, node.callback)
            case Combine():
                yield from made_directly(node.id, node, scope)
                for index, value in enumerate(node.inputs):
                    for other in plainer(value):
                        inputs = (*node.inputs[:index], other, *node.inputs[index + 1 :])
                        yield replace(node, inputs=inputs)
            case CombineMany():
                yield Combine(node.id, node.combinator, ("1", "2"))
                yield from (replace(node, size=size) for size in smaller_sizes(node.size))


LAYER = CombinatorLayer()
