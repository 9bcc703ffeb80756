"""The histories that inputs can have, set against one another for each method."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from promisecheck.layers.combinator.steps import Combinator, Combine, Finally
from promisecheck.layers.promise.histories import History, around, histories, settled_in_handlers
from promisecheck.layers.promise.steps import Deferred, Handler, Reject, Resolve
from promisecheck.model.program import Program

TRIPLES = 50
WIDTHS = (4, 5, 8, 9, 16, 17, 32, 33, 33, 33, 34, 65)


def combined(
    combinator: Combinator, offered: Sequence[Combinator], random: Random
) -> Iterator[Program]:
    """Every pair, some triples, and pairs in which one is the result of another combinator."""
    wider = [histories(place) + settled_in_handlers(place) for place in (1, 2, 3)]
    triples = [tuple(map(random.choice, wider)) for _ in range(TRIPLES)]
    nested = [
        (_result_of(inner, second), first)[:: random.choice((1, -1))]
        for inner, second, first in product(offered, _promised(2), _promised(1))
    ]
    for chosen in (*product(histories(1), histories(2)), *triples, *nested):
        call = Combine("p9", combinator, tuple(each.value for each in chosen))
        yield around((call,), chosen, random)


def odd_one_out(combinator: Combinator, random: Random) -> Iterator[Program]:
    """Many inputs of one history, and one of another at the front, inside or at the back."""
    # The usual input must not decide the result, or the odd one would not count.
    settling = Reject if combinator == "any" else Resolve
    usuals = [each for each in _promised(2) if isinstance((*each.made, *each.after)[-1], settling)]
    for odd, usual, place in product(histories(1), (None, *usuals), ("front", "inside", "back")):
        width = random.choice(WIDTHS)
        inputs = [usual.value if usual else str(100 + index) for index in range(width - 1)]
        inputs.insert({"front": 0, "inside": 2, "back": width}[place], odd.value)
        call = Combine("p9", combinator, tuple(inputs))
        yield around((call,), [odd, usual] if usual else [odd], random)


def _promised(place: int) -> list[History]:
    """A promise that is fulfilled or rejected, before its use or after."""
    promise, value = f"p{place}", str(place)
    settlings = Resolve(promise, value), Reject(promise, value)
    early = [History(promise, (Deferred(promise), settle)) for settle in settlings]
    return early + [History(promise, (Deferred(promise),), after=(settle,)) for settle in settlings]


def _result_of(combinator: Combinator, inner: History) -> History:
    return inner._replace(value="p8", before=(Combine("p8", combinator, (inner.value,)),))


def with_finally(random: Random) -> Iterator[Program]:
    sources = (each for each in histories(1) if each.value == "p1")
    for source, returned in product(sources, histories(2)):
        call = Finally("p9", "p1", Handler("h1", returns=returned.value))
        yield around((call,), (source, returned), random)
