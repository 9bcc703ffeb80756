"""The scenarios of inputs, set against one another for each method."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from promisecheck.layers.combinator.steps import Combinator, Combine, Finally
from promisecheck.layers.promise.shapes.scenarios import (
    STATES,
    Scenario,
    around,
    scenarios,
    settled_in_handlers,
    settling,
)
from promisecheck.layers.promise.steps import Deferred, Handler
from promisecheck.model.program import Program

TRIPLES = 50


def combined(
    combinator: Combinator, offered: Sequence[Combinator], random: Random
) -> Iterator[Program]:
    """Every pair, some triples, and pairs in which one is the result of another combinator."""
    wider = [scenarios(place) + settled_in_handlers(place) for place in (1, 2, 3)]
    triples = [tuple(map(random.choice, wider)) for _ in range(TRIPLES)]
    nested = [
        (_result_of(inner, second), first)[:: random.choice((1, -1))]
        for inner, second, first in product(offered, _promised(2), _promised(1))
    ]
    for chosen in (*product(scenarios(1), scenarios(2)), *triples, *nested):
        call = Combine("p9", combinator, tuple(each.value for each in chosen))
        yield around((call,), chosen, random)


def _promised(place: int) -> list[Scenario]:
    """A promise that is fulfilled or rejected, before its use or after."""
    promise, value = f"p{place}", str(place)
    made = (Deferred(promise),)
    settlings = {ends: (settling(promise, ends, value),) for ends in STATES}
    early = [Scenario(promise, ends, made + settle) for ends, settle in settlings.items()]
    return early + [Scenario(promise, ends, made, after=s) for ends, s in settlings.items()]


def _result_of(combinator: Combinator, inner: Scenario) -> Scenario:
    return inner._replace(value="p8", before=(Combine("p8", combinator, (inner.value,)),))


def with_finally(random: Random) -> Iterator[Program]:
    sources = (each for each in scenarios(1) if each.value == "p1")
    for source, returned in product(sources, scenarios(2)):
        call = Finally("p9", "p1", Handler("h1", returns=returned.value))
        yield around((call,), (source, returned), random)
