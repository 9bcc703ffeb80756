"""Every pair of histories that two inputs can have, and some triples, for each method."""

from collections.abc import Iterator
from itertools import product
from random import Random

from promisecheck.layers.combinator.steps import Combinator, Combine, Finally
from promisecheck.layers.promise.histories import around, histories
from promisecheck.layers.promise.steps import Handler
from promisecheck.model.program import Program

TRIPLES = 100


def combined(combinator: Combinator, random: Random) -> Iterator[Program]:
    places = [histories(place) for place in (1, 2, 3)]
    triples = [tuple(map(random.choice, places)) for _ in range(TRIPLES)]
    for chosen in (*product(*places[:2]), *triples):
        call = Combine("p9", combinator, tuple(each.value for each in chosen))
        yield around((call,), chosen, random)


def with_finally(random: Random) -> Iterator[Program]:
    sources = (each for each in histories(1) if each.value == "p1")
    for source, returned in product(sources, histories(2)):
        call = Finally("p9", "p1", Handler("h1", returns=returned.value))
        yield around((call,), (source, returned), random)
