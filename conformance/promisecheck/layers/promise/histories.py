"""Each history that a value can have, with each use of it. A fast path goes by such histories."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple, get_args

from msgspec.structs import replace

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.rules import adoption, state
from promisecheck.layers.sizes import EDGES
from promisecheck.model.program import Idle, Name, Program, Value

NEEDED = (state.RESOLVE_ADOPTS, adoption.ADOPTS_PROMISE, adoption.THENABLE_FULFILS)
QUEUES = (9, 33, 66)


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


def settled_in_handlers(place: int) -> list[History]:
    """Those histories that end after the use, with that end moved into a handler."""
    start, derived, handler = f"p{place}1", f"p{place}2", f"h{place}1"
    return [
        each._replace(
            after=(
                s.Deferred(start),
                s.Then(derived, start, s.Handler(handler, each.after)),
                s.Resolve(start, "99"),
            )
        )
        for each in histories(place)
        if each.after
    ]


def around(use: Program, chosen: Sequence[History], random: Random) -> Program:
    endings = [each.after for each in chosen if each.after]
    if endings and random.random() < 0.5:
        endings.append((Idle(),))
    random.shuffle(endings)
    late = (step for ending in endings for step in ending)
    made = (step for each in chosen for step in each.made)
    return *made, Idle(), *(step for each in chosen for step in each.before), *use, *late


def observers(of: Name, numbers: Sequence[int]) -> Program:
    return tuple(s.Then(f"p{n}", of, s.Handler(f"h{n}"), s.Handler(f"h{n}0")) for n in numbers)


ORDER_ACROSS_ADOPTION = (
    *(s.Deferred("p1"), s.Deferred("p2"), s.Then("p3", "p1", s.Handler("h1"))),
    *(s.Resolve("p1", "p2"), s.Resolve("p2", "1"), s.Then("p4", "p1", s.Handler("h2"))),
)
"""The plainest program in which handing reactions over to a leader can upset their order."""


def programs(random: Random) -> Iterator[Program]:
    yield from adoptions(random)
    yield from migrations(random)
    yield from latecomers(random)
    yield from repeats(random)


def migrations(random: Random) -> Iterator[Program]:
    """A promise with any number of handlers adopts another, which may have one of its own."""
    leaders = [each for each in histories(1) if each.value == "p1" and each.after]
    for size in (*EDGES, 1025):
        for leader in random.sample(leaders, 2):
            fan = s.Deferred("p2"), s.Fan("tally1", "p2", size)
            own = observers("p1", range(4, 4 + random.randrange(3)))
            yield around((*own, *fan, s.Resolve("p2", "p1")), [leader], random)


def latecomers(random: Random) -> Iterator[Program]:
    """One more handler comes while many others wait for their jobs."""
    for size, history in product(QUEUES, histories(1)):
        if history.before:
            made = history.made + observers("p1", range(100, 100 + size))
            yield around(observers("p1", (4,)), [history._replace(made=made)], random)


def repeats(random: Random) -> Iterator[Program]:
    """Two promises in a row adopt the same value, which as a thenable comes in each form."""
    for history in histories(1):
        use = (
            s.Deferred("p2"),
            s.Deferred("p3"),
            *(s.Resolve(p, history.value) for p in ("p2", "p3")),
        )
        yield around(use, [history], random)
        for thenable in (step for step in history.made if isinstance(step, s.Thenable)):
            for form in get_args(s.Form):
                yield around(use, [history._replace(made=(replace(thenable, form=form),))], random)


def adoptions(random: Random) -> Iterator[Program]:
    """p2 adopts the value in each way, with none, one or several handlers before and after."""
    start, resolve = s.Deferred("p3"), s.Resolve("p3", "3")
    every = histories(1) + settled_in_handlers(1)
    for history, early, late in product(every, ((), (4,), (4, 5, 6)), ((), (7,))):
        value, first, last = history.value, observers("p2", early), observers("p2", late)
        wrapper = s.Thenable("t3", (s.Answer("t3", "resolve", value),))
        for use in (
            (s.Deferred("p2"), *first, s.Resolve("p2", value)),
            (wrapper, s.Deferred("p2"), *first, s.Resolve("p2", "t3")),
            (start, s.Then("p2", "p3", s.Handler("h1", returns=value)), *first, resolve),
        ):
            yield around(use + last, [history], random)
