"""The layer as the engine sees it."""

from collections.abc import Iterator
from random import Random
from types import MappingProxyType

from msgspec.structs import astuple, replace

from promisecheck.layers.combinator import dialect_rules, pairs, shapes
from promisecheck.layers.combinator import rules as combinator_rules
from promisecheck.layers.combinator.combinations import BEHAVIOURS
from promisecheck.layers.combinator.dialect_monitor import DialectCombinatorMonitor
from promisecheck.layers.combinator.events import CombinatorEvent
from promisecheck.layers.combinator.generator import CombinatorGenerator, FutureCombinatorGenerator
from promisecheck.layers.combinator.job_order import CombinatorJobOrderMonitor
from promisecheck.layers.combinator.loads import OWN_LOADS
from promisecheck.layers.combinator.monitor import CombinatorMonitor
from promisecheck.layers.combinator.steps import (
    Combinator,
    CombinatorStep,
    Combine,
    CombineMany,
    Finally,
)
from promisecheck.layers.combinator.traits import ANY_LOSERS, INPUTS, TRAITS
from promisecheck.layers.promise.layer import PromiseLayer
from promisecheck.layers.promise.loads import LOADS, applied
from promisecheck.layers.promise.simpler import made_directly
from promisecheck.layers.promise.steps import Then
from promisecheck.layers.promise.traits import CHAINING
from promisecheck.model.layer import Decoder
from promisecheck.model.program import Node, Program, nodes, smaller_sizes
from promisecheck.model.rule import Judgement, Rule, rules_in
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Trace
from promisecheck.model.traits import steered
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
    programs = 6_800
    """This also caps the programs of fixed shapes, so it must be no less than their number."""
    rules_on_misuse = (dialect_rules.PLAIN_INPUT_REFUSED,)

    dialect = TRAITS

    monitor = CombinatorMonitor
    dialect_monitor = DialectCombinatorMonitor
    job_order_monitor = CombinatorJobOrderMonitor

    def budget(self, scope: Scope) -> int:
        """Through an adapter for promises-aplus-tests, `finally` is all that shows."""
        return 600 if scope.features.isdisjoint(BEHAVIOURS) else self.programs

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

    def own_shapes(self, scope: Scope, random: Random) -> Iterator[Program]:
        offered = _combinators(scope)
        finallies = list(pairs.with_finally(random)) if "finally" in scope.features else []
        if self.has_histories(scope):
            for combinator in offered:
                yield from pairs.combined(combinator, offered, random)
                yield from shapes.odd_one_out(combinator, random)
                yield from shapes.rematches(combinator, offered, random)
            yield from finallies
        broken = steered(self.dialect, scope).broken
        for combinator in offered:
            rules = BEHAVIOURS[combinator]
            if broken.isdisjoint((rules.complete, rules.decided, rules.first_wins)):
                yield from shapes.uniform(combinator, random)
        if self.bears_loads(scope):
            for combinator in offered:
                yield from shapes.mixtures(combinator, self.odd_values(scope), random)
                yield from shapes.whole_lists(combinator, random)
            kinds = LOADS + OWN_LOADS if offered else LOADS
            yield from applied(kinds, self.small_programs(scope, random), random)
            yield from applied(LOADS, finallies[::2], random)

    def wear(self, scope: Scope) -> Iterator[Program]:
        offered = _combinators(scope)
        yield from map(shapes.wide_then_narrow, offered)
        yield from shapes.wear(offered, "finally" in scope.features)

    def replacements(self, node: Node, scope: Scope) -> Iterator[Node]:
        yield from super().replacements(node, scope)
        match node:
            case Then():
                yield from made_directly(node.id, node, scope)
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


def _combinators(scope: Scope) -> list[Combinator]:
    return [name for name in BEHAVIOURS if name in scope.features]


LAYER = CombinatorLayer().layer()
