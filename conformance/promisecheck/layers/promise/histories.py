"""Each history that a value can have, with each use of it. A fast path goes by such histories."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.rules import adoption, state
from promisecheck.model.program import Idle, Name, Program, Value

NEEDED = (state.RESOLVE_ADOPTS, adoption.ADOPTS_PROMISE, adoption.THENABLE_FULFILS)


class History(NamedTuple):
    value: Value
    made: Program = ()
    """In a turn before its use."""
    before: Program = ()
    """In the turn of its use."""
    after: Program = ()


def histories(place: int) -> list[History]:
    """All of them, under names that no other place has."""
    promise, leader, thenable, value = f"p{place}", f"p{place}0", f"t{place}", str(place)
    alone = (s.Deferred(promise),)
    following = (*alone, s.Deferred(leader), s.Resolve(promise, leader))
    found = [History(value), History(f"object{place}"), History(promise, alone)]
    for settling in (s.Resolve, s.Reject):
        for made, last in ((alone, promise), (following, leader)):
            settle = (settling(last, value),)
            found += [History(promise, made + settle), History(promise, made, settle)]
            found.append(History(promise, made, after=settle))
    for answer in (s.Answer(thenable, "resolve", value), s.Answer(thenable, "reject", value)):
        found.append(History(thenable, (s.Thenable(thenable, (answer,)),)))
        found.append(History(thenable, (s.Thenable(thenable),), after=(answer,)))
    return found


def around(use: Program, chosen: Sequence[History], random: Random) -> Program:
    late = [step for each in chosen for step in each.after]
    if late and random.random() < 0.5:
        late.append(Idle())
    random.shuffle(late)
    made = (step for each in chosen for step in each.made)
    return *made, Idle(), *(step for each in chosen for step in each.before), *use, *late


def observers(of: Name, numbers: Sequence[int]) -> Program:
    return tuple(s.Then(f"p{n}", of, s.Handler(f"h{n}"), s.Handler(f"h{n}0")) for n in numbers)


def adoptions(random: Random) -> Iterator[Program]:
    """p2 adopts the value in each way, with none, one or several handlers before and after."""
    start, resolve = s.Deferred("p3"), s.Resolve("p3", "3")
    for history, early, late in product(histories(1), ((), (4,), (4, 5, 6)), ((), (7,))):
        value, first, last = history.value, observers("p2", early), observers("p2", late)
        wrapper = s.Thenable("t3", (s.Answer("t3", "resolve", value),))
        for use in (
            (s.Deferred("p2"), *first, s.Resolve("p2", value)),
            (wrapper, s.Deferred("p2"), *first, s.Resolve("p2", "t3")),
            (start, s.Then("p2", "p3", s.Handler("h1", returns=value)), *first, resolve),
        ):
            yield around(use + last, [history], random)
