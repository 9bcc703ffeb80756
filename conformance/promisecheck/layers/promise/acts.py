"""Each thing that a handler can do: among any number of others, and over and over."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from promisecheck.layers.core.sizes import LANDMARKS, WEAR
from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.histories import (
    STATES,
    History,
    around,
    histories,
    observers,
    settling,
    unruly_thenables,
)
from promisecheck.model.program import Idle, Program, Step, Value
from promisecheck.model.trace import State

SOURCE = "p1"
FIRST_PLACE = 31
"""Lower places would share names with the source and what it adopts."""
ACTS_IN_A_THRONG = 6


class Act(NamedTuple):
    handler: s.Handler | None
    history: History = History("")
    """That of the value which the handler returns."""

    def on_source(self, state: State, number: int) -> Step:
        handler = self.handler and replace(self.handler, id=f"h{number}")
        arguments = (handler, None) if state == "fulfilled" else (None, handler)
        return s.Then(f"p{number}", SOURCE, *arguments)


def returning(history: History) -> Act:
    return Act(s.Handler("", returns=history.value), history)


@cache
def exits(place: int) -> list[Act]:
    """The ways out of a job on which a library may forget to give something back."""
    direct = (each for each in histories(place) if each.after and len(each.made) == 1)
    return [
        Act(None),
        Act(s.Handler("", throws=f"error{place}")),
        *map(returning, (*direct, *unruly_thenables(place))),
    ]


@cache
def _self_contained(place: int) -> list[Act]:
    meddling = *observers(SOURCE, [10 * place + 3]), s.Reject(SOURCE, str(place))
    return [
        *dict.fromkeys((*exits(place), *map(returning, histories(place)))),
        Act(s.Handler("", returns=SOURCE)),
        *(Act(s.Handler("", (step,))) for step in meddling),
    ]


def acts(place: int, value: Value) -> list[Act]:
    """All of them, for a source that is settled with `value`."""
    passing_on = Act(s.Handler("", returns=value)), Act(s.Handler("", throws=value))
    return [*_self_contained(place), *passing_on]


def _shuffled(random: Random) -> list[int]:
    count = len(acts(FIRST_PLACE, "1"))
    return random.sample(range(count), count)


def _chosen(indexes: list[int], value: Value) -> list[Act]:
    """Each in a place of its own."""
    return [acts(place, value)[index] for place, index in enumerate(indexes, FIRST_PLACE)]


def amid_jobs(random: Random) -> Iterator[Program]:
    """Every act, with over a thousand jobs done before it in its turn and as many to come."""
    for state in STATES:
        chosen = _chosen(_shuffled(random), "1")
        use = (
            *(s.Deferred(SOURCE), settling(SOURCE, state, "1"), s.Fan("tally1", SOURCE, 1025)),
            *(act.on_source(state, number) for number, act in enumerate(chosen, 1000)),
            s.Fan("tally2", SOURCE, 1025),
        )
        yield around(use, [act.history for act in chosen], random)


def throngs(odd_values: Sequence[Value], random: Random) -> Iterator[Program]:
    """Every act with each odd value, and among exactly so many handlers for each landmark."""
    for value, state in product(odd_values, STATES):
        yield _throng(_chosen(_shuffled(random), value), 0, state, value, random)
    for size, state in product(LANDMARKS[2:], STATES):
        indexes, share = _shuffled(random), min(size, ACTS_IN_A_THRONG)
        for start in range(0, len(indexes), share):
            value = random.choice(odd_values) if random.random() < 0.5 else "object1"
            chosen = _chosen(indexes[start : start + share], value)
            yield _throng(chosen, size - len(chosen), state, value, random)


def _throng(chosen: list[Act], others: int, state: State, value: Value, random: Random) -> Program:
    use = [act.on_source(state, number) for number, act in enumerate(chosen, 1000)]
    if others:
        use.insert(random.randint(0, len(use)), s.Fan("tally1", SOURCE, others))
    for number in range(1000, 1000 + len(chosen)):
        first = 10 * number
        use += observers(f"p{number}", range(first, first + random.choice((0, 0, 0, 2))))
    needed = [act.history for act in chosen]
    if random.random() < 0.5:
        use.append(settling(SOURCE, state, value))
    else:
        leaders = histories(2, value) + unruly_thenables(2, value)
        needed.append(random.choice([each for each in leaders if each.made and each.ends == state]))
        use.append(s.Resolve(SOURCE, needed[-1].value))
    if random.random() < 0.3:
        use.append(settling(SOURCE, random.choice(STATES), "3"))
    return around((s.Deferred(SOURCE), *use), needed, random)


def wear() -> Iterator[Program]:
    """One exit many times and then each once, so that what builds up shows in one program."""
    own = exits(FIRST_PLACE)
    each_once = [exits(FIRST_PLACE + 1 + index)[index] for index in range(len(own))]
    # How the source ended can matter only where no value is adopted.
    cases: list[tuple[Act, State]] = [(act, "fulfilled") for act in own]
    cases += [(act, "rejected") for act in own if not act.history.made]
    for act, state in cases:
        start = s.Deferred(SOURCE), settling(SOURCE, state, "1")
        repeated = (act.on_source(state, 1000 + number) for number in range(WEAR))
        probe = (
            step
            for number, other in enumerate(each_once, 2000)
            for step in (*other.history.made, other.on_source(state, number), *other.history.after)
        )
        yield *start, *act.history.made, *repeated, Idle(), *act.history.after, Idle(), *probe
