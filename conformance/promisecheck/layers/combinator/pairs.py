"""Every pair of kinds of input, for each method. A fast path picks its inputs by such kinds."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from promisecheck.layers.combinator.steps import Combinator, Combine, Finally
from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Program, Step, Value

TRIPLES = 100


class Input(NamedTuple):
    value: Value
    made: Program = ()
    """In an earlier turn."""
    before: Program = ()
    """In the turn of the call."""
    after: Program = ()


def inputs(place: int) -> list[Input]:
    """Every kind, under names that no other place has."""
    p, leader, t, value = f"p{place}", f"p{place}0", f"t{place}", str(place)
    kinds = [Input(value), Input(f"object{place}"), Input(p, (s.Deferred(p),))]
    for settling in (s.Resolve, s.Reject):
        own = (s.Deferred(p),), settling(p, value)
        follower = (
            (s.Deferred(p), s.Deferred(leader), s.Resolve(p, leader)),
            settling(leader, value),
        )
        for made, settle in (own, follower):
            kinds += [Input(p, (*made, settle)), Input(p, made, (settle,))]
            kinds.append(Input(p, made, after=(settle,)))
    for answer in (s.Answer(t, "resolve", value), s.Answer(t, "reject", value)):
        kinds += [
            Input(t, (s.Thenable(t, (answer,)),)),
            Input(t, (s.Thenable(t),), after=(answer,)),
        ]
    return kinds


def around(call: Step, chosen: Sequence[Input], random: Random) -> Program:
    late = [step for each in chosen for step in each.after]
    if late and random.random() < 0.5:
        late.append(Idle())
    random.shuffle(late)
    made = (step for each in chosen for step in each.made)
    return *made, Idle(), *(step for each in chosen for step in each.before), call, *late


def combined(combinator: Combinator, random: Random) -> Iterator[Program]:
    places = [inputs(place) for place in (1, 2, 3)]
    triples = [tuple(map(random.choice, places)) for _ in range(TRIPLES)]
    for chosen in (*product(*places[:2]), *triples):
        call = Combine("p9", combinator, tuple(each.value for each in chosen))
        yield around(call, chosen, random)


def with_finally(random: Random) -> Iterator[Program]:
    sources = (each for each in inputs(1) if each.value == "p1")
    for source, returned in product(sources, inputs(2)):
        call = Finally("p9", "p1", s.Handler("h1", returns=returned.value))
        yield around(call, (source, returned), random)
