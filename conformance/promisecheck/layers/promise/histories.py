"""Each history that a value can have, with each use of it. A fast path goes by such histories."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise, product
from random import Random
from typing import NamedTuple, get_args

from msgspec.structs import replace

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.rules import adoption, state
from promisecheck.layers.sizes import EDGES
from promisecheck.model.program import Idle, Name, Program, Step, Value
from promisecheck.model.trace import State

NEEDED = (state.RESOLVE_ADOPTS, adoption.ADOPTS_PROMISE, adoption.THENABLE_FULFILS)
STATES: tuple[State, ...] = get_args(State)
QUEUES = (9, 33, 66)
LINES = (18, 34)
DEPTHS = (0, 7, 16, 32, 63, 64)


class History(NamedTuple):
    value: Value
    ends: State | None = None
    """What becomes of a promise that adopts it."""
    made: Program = ()
    """In a turn before its use."""
    before: Program = ()
    """In the turn of its use."""
    after: Program = ()


@cache
def histories(place: int, value: Value | None = None) -> tuple[History, ...]:
    """All that keep to the rules, under names that no other place has."""
    promise, leader, thenable, value = f"p{place}", f"p{place}0", f"t{place}", value or str(place)
    alone = (s.Deferred(promise),)
    following = (*alone, s.Deferred(leader), s.Resolve(promise, leader))
    found = [History(plain, "fulfilled") for plain in (value, f"object{place}")]
    found.append(History(promise, None, alone))
    for ends, (made, last) in product(STATES, ((alone, promise), (following, leader))):
        settle = (settling(last, ends, value),)
        found.append(History(promise, ends, made + settle))
        found.append(History(promise, ends, made, before=settle))
        found.append(History(promise, ends, made, after=settle))
    for ends in STATES:
        answer = (s.Answer(thenable, "resolve" if ends == "fulfilled" else "reject", value),)
        found.append(History(thenable, ends, (s.Thenable(thenable, answer),)))
        found.append(History(thenable, ends, (s.Thenable(thenable),), after=answer))
    return tuple(found)


@cache
def unruly_thenables(place: int, value: Value | None = None) -> tuple[History, ...]:
    """Those that throw or answer twice, also once they have answered with a pending promise."""
    name, promise, value, ignored = f"t{place}", f"p{place}", value or str(place), f"error{place}"
    fulfil, reject = s.Answer(name, "resolve", value), s.Answer(name, "reject", value)
    follow, too_late = replace(fulfil, value=promise), replace(reject, value=ignored)
    pending, later = s.Deferred(promise), (s.Resolve(promise, value),)
    return (
        History(name, "rejected", (s.Thenable(name, unreadable=value),)),
        History(name, "rejected", (s.Thenable(name, throws=value),)),
        History(name, "rejected", (s.Thenable(name, (reject, replace(fulfil, value=ignored))),)),
        History(name, "fulfilled", (s.Thenable(name, (fulfil, too_late)),)),
        History(name, "fulfilled", (s.Thenable(name, (fulfil,), ignored),)),
        History(name, "fulfilled", (pending, s.Thenable(name, (follow, too_late))), after=later),
        History(name, "fulfilled", (pending, s.Thenable(name, (follow,), ignored)), after=later),
    )


def settling(promise: Name, state: State, value: Value) -> Step:
    return (s.Resolve if state == "fulfilled" else s.Reject)(promise, value)


def settled_in_handlers(place: int) -> tuple[History, ...]:
    """Those histories that end after the use, with that end moved into a handler."""
    start, derived, handler = f"p{place}1", f"p{place}2", f"h{place}1"
    return tuple(
        each._replace(
            after=(
                s.Deferred(start),
                s.Then(derived, start, s.Handler(handler, each.after)),
                s.Resolve(start, "99"),
            )
        )
        for each in histories(place)
        if each.after
    )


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
    yield from mergers(random)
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


def mergers(random: Random) -> Iterator[Program]:
    """The leader has any number of handlers too, or as many as the promise that adopts it."""
    leaders = [each for each in histories(1) if each.value == "p1" and each.after]
    for size, alike in product(EDGES, (False, True)):
        fans = s.Fan("tally1", "p1", size), s.Fan("tally2", "p2", size if alike else 2)
        use = s.Deferred("p2"), *fans, s.Resolve("p2", "p1")
        yield around(use, [random.choice(leaders)], random)


def depths(random: Random) -> Iterator[Program]:
    """The value comes at the bottom of a nest of thenables, which one that recurs stands for."""
    direct = [each for each in histories(1) if len(each.made) == 1 and not each.before]
    for depth, history in product(DEPTHS, (*direct, *unruly_thenables(1))):
        nest = s.Thenable("t2", (s.Answer("t2", "resolve", history.value),), recurs=depth)
        yield around((nest, s.Deferred("p2"), s.Resolve("p2", "t2")), [history], random)


def lines(random: Random) -> Iterator[Program]:
    """Promises that adopt one another, with no handlers, or one on the first, or one on each."""
    for length, ends, watched in product(LINES, STATES, (0, 1, None)):
        names = [f"p{number}" for number in range(1, length + 1)]
        handlers = (observers(name, [100 + index]) for index, name in enumerate(names[:watched]))
        made = *map(s.Deferred, names), *chain.from_iterable(handlers)
        links = [s.Resolve(promise, leader) for promise, leader in pairwise(names)]
        settle, latecomer = settling(names[-1], ends, "1"), observers("p1", [200])
        for order in ((*links, settle), (*links[::-1], settle), (settle, *links[::-1])):
            yield *made, *order[:-1], *random.choice(((), latecomer, (Idle(),))), order[-1]


def stale_answers(random: Random) -> Iterator[Program]:
    """A thenable answers again while a second adoption, which may reuse its record, is waiting."""
    thenables = [each for each in histories(1) + unruly_thenables(1) if each.value == "t1"]
    waiting = [each for each in histories(2) if each.after and len(each.made) == 1]
    again = s.Answer("t1", "resolve", "3"), s.Answer("t1", "reject", "3")
    for first, second, answer in product(thenables, waiting, again):
        adoption = around((s.Deferred("p3"), s.Resolve("p3", "t1")), [first], random)
        use = s.Deferred("p4"), s.Resolve("p4", second.value), Idle(), answer
        yield *adoption, *around(use, [second], random)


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
