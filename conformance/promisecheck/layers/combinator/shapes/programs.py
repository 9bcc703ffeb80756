"""The layer's fixed programs, in the order in which a search runs them."""

from collections.abc import Iterator
from itertools import chain
from random import Random

from promisecheck.layers.combinator.generator import CombinatorGenerator
from promisecheck.layers.combinator.monitor.combinations import BEHAVIOURS
from promisecheck.layers.combinator.rules import dialects, standard
from promisecheck.layers.combinator.shapes import pairs, sizes
from promisecheck.layers.combinator.shapes.enlargements import OWN_ENLARGEMENTS
from promisecheck.layers.combinator.steps import combinators_in
from promisecheck.layers.combinator.traits import TRAITS, admits
from promisecheck.layers.promise.shapes.enlargements import ENLARGEMENTS, enlarged
from promisecheck.layers.promise.shapes.selection import Selection, small_programs
from promisecheck.model.program import Program
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope

RULES = rules_in(standard, dialects)
PROGRAMS_PER_ENLARGED_ONE = 12


def budget(scope: Scope) -> int:
    """It also caps the programs of fixed shapes, so it must be no less than their number."""
    # Through an adapter for promises-aplus-tests, `finally` is all that shows.
    return 6_800 if combinators_in(scope.features) else 600


def examples(scope: Scope) -> list[Program]:
    offered = combinators_in(scope.features)
    repetitions = sizes.repetitions(offered, "finally" in scope.features)
    chosen = Selection(scope, RULES, TRAITS, admits, dialects.PLAIN_INPUT_REFUSED)
    return chosen.examples((), chain(map(sizes.wide_then_narrow, offered), repetitions))


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    chosen = Selection(scope, RULES, TRAITS, admits, dialects.PLAIN_INPUT_REFUSED)
    return chosen.shapes(_own_shapes(chosen, random), random)


def _own_shapes(chosen: Selection, random: Random) -> Iterator[Program]:
    scope = chosen.steered
    offered = combinators_in(scope.features)
    finallies = list(pairs.with_finally(random)) if "finally" in scope.features else []
    if chosen.has_scenarios:
        for combinator in offered:
            yield from pairs.combined(combinator, offered, random)
            yield from sizes.odd_one_out(combinator, random)
            yield from sizes.second_calls(combinator, offered, random)
        yield from finallies
    for combinator in offered:
        rules = BEHAVIOURS[combinator]
        if scope.broken.isdisjoint((rules.complete, rules.decided, rules.first_wins)):
            yield from sizes.uniform(combinator, random)
    if chosen.is_sound:
        for combinator in offered:
            yield from sizes.mixtures(combinator, chosen.odd_values, random)
            yield from sizes.whole_lists(combinator, random)
        count = budget(scope) // PROGRAMS_PER_ENLARGED_ONE
        small = small_programs(CombinatorGenerator(scope), count, random)
        yield from enlarged(ENLARGEMENTS + (OWN_ENLARGEMENTS if offered else ()), small, random)
        yield from enlarged(ENLARGEMENTS, finallies[::2], random)
