"""Each scenario, with each way of adopting its value."""

from collections.abc import Iterator
from itertools import chain, pairwise, product
from random import Random
from typing import get_args

from msgspec.structs import replace

from promisecheck.layers.core.sizes import EDGES
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.shapes import scenarios
from promisecheck.layers.promise.shapes.scenarios import STATES, around, observers
from promisecheck.model.program import Idle, Program, Repeat

QUEUES = (9, 33, 66)
LINES = (18, 34)
DEPTHS = (0, 7, 16, 32, 63, 64)


def with_handlers(random: Random) -> Iterator[Program]:
    """A promise with any number of handlers adopts another, which has none, a few or as many."""
    leaders = [each for each in scenarios.well_behaved(1) if each.value == "p1" and each.after]
    follower, adopt = s.Deferred("p2"), s.Resolve("p2", "p1")
    for size in (*EDGES, 1025):
        for leader in random.sample(leaders, 2):
            few = observers("p1", range(4, 4 + random.randrange(3)))
            yield around((*few, follower, s.Fan("tally1", "p2", size), adopt), [leader], random)
    for size, alike in product(EDGES, (False, True)):
        fans = s.Fan("tally1", "p1", size), s.Fan("tally2", "p2", size if alike else 2)
        yield around((follower, *fans, adopt), [random.choice(leaders)], random)


def depths(random: Random) -> Iterator[Program]:
    """The value comes at the bottom of a nest of thenables, which one that recurs stands for."""
    direct = [each for each in scenarios.well_behaved(1) if len(each.made) == 1 and not each.before]
    for depth, scenario in product(DEPTHS, (*direct, *scenarios.misbehaving(1))):
        nest = s.Thenable("t2", (s.Answer("t2", "resolve", scenario.value),), recurs=depth)
        yield around((nest, s.Deferred("p2"), s.Resolve("p2", "t2")), [scenario], random)


def lines(random: Random) -> Iterator[Program]:
    """Promises that adopt one another, with no handlers, or one on the first, or one on each."""
    for length, ends, watched in product(LINES, STATES, (0, 1, None)):
        names = [f"p{number}" for number in range(1, length + 1)]
        handlers = (observers(name, [100 + index]) for index, name in enumerate(names[:watched]))
        made = *map(s.Deferred, names), *chain.from_iterable(handlers)
        links = [s.Resolve(promise, leader) for promise, leader in pairwise(names)]
        settle, latecomer = scenarios.settling(names[-1], ends, "1"), observers("p1", [200])
        for order in ((*links, settle), (*links[::-1], settle), (settle, *links[::-1])):
            yield *made, *order[:-1], *random.choice(((), latecomer, (Idle(),))), order[-1]


def stale_answers(random: Random) -> Iterator[Program]:
    """A thenable answers again while a second adoption, which may reuse its record, is waiting."""
    thenables = [each for each in scenarios.every(1) if each.value == "t1"]
    waiting = [each for each in scenarios.well_behaved(2) if each.after and len(each.made) == 1]
    again = s.Answer("t1", "resolve", "3"), s.Answer("t1", "reject", "3")
    for first, second, answer in product(thenables, waiting, again):
        adoption = around((s.Deferred("p3"), s.Resolve("p3", "t1")), [first], random)
        use = s.Deferred("p4"), s.Resolve("p4", second.value), Idle(), answer
        yield *adoption, *around(use, [second], random)


def late_handlers(random: Random) -> Iterator[Program]:
    """One more handler comes while many others wait for their jobs."""
    for size, scenario in product(QUEUES, scenarios.well_behaved(1)):
        if scenario.before:
            made = *scenario.made, Repeat(size, observers("p1", (100,)))
            yield around(observers("p1", (4,)), [scenario._replace(made=made)], random)


def shared_values(random: Random) -> Iterator[Program]:
    """Two promises in a row adopt the same value, which as a thenable comes in each form."""
    for scenario in scenarios.well_behaved(1):
        resolutions = (s.Resolve(promise, scenario.value) for promise in ("p2", "p3"))
        use = s.Deferred("p2"), s.Deferred("p3"), *resolutions
        yield around(use, [scenario], random)
        for thenable in (step for step in scenario.made if isinstance(step, s.Thenable)):
            for form in get_args(s.Form):
                yield around(use, [scenario._replace(made=(replace(thenable, form=form),))], random)


def each_way(random: Random) -> Iterator[Program]:
    """p2 adopts the value in each way, with none, one or several handlers before and after."""
    start, resolve = s.Deferred("p3"), s.Resolve("p3", "3")
    sources = scenarios.well_behaved(1) + scenarios.settled_in_handlers(1)
    for scenario, early, late in product(sources, ((), (4,), (4, 5, 6)), ((), (7,))):
        value, first, last = scenario.value, observers("p2", early), observers("p2", late)
        wrapper = s.answering("t3", value)
        for use in (
            (s.Deferred("p2"), *first, s.Resolve("p2", value)),
            (wrapper, s.Deferred("p2"), *first, s.Resolve("p2", "t3")),
            (start, s.Then("p2", "p3", s.Handler("h1", returns=value)), *first, resolve),
        ):
            yield around(use + last, [scenario], random)
