"""The states that a value can be in when it is adopted, which select a library's fast paths."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple, get_args

from msgspec.structs import replace

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Name, Program, Step, Value
from promisecheck.model.trace import State

STATES: tuple[State, ...] = get_args(State)


class Scenario(NamedTuple):
    """A value, and the steps that make and settle it."""

    value: Value
    ends: State | None = None
    """What becomes of a promise that adopts it."""
    made: Program = ()
    """In a turn before its use."""
    before: Program = ()
    """In the turn of its use."""
    after: Program = ()


@cache
def well_behaved(place: int, value: Value | None = None) -> tuple[Scenario, ...]:
    """All that keep to the rules, under names that no other place has."""
    promise, leader, thenable, value = f"p{place}", f"p{place}0", f"t{place}", value or str(place)
    alone = (s.Deferred(promise),)
    following = (*alone, s.Deferred(leader), s.Resolve(promise, leader))
    found = [Scenario(plain, "fulfilled") for plain in (value, f"object{place}")]
    found.append(Scenario(promise, None, alone))
    for ends, (made, last) in product(STATES, ((alone, promise), (following, leader))):
        settle = (settling(last, ends, value),)
        found.append(Scenario(promise, ends, made + settle))
        found.append(Scenario(promise, ends, made, before=settle))
        found.append(Scenario(promise, ends, made, after=settle))
    for ends in STATES:
        answer = (s.Answer(thenable, "resolve" if ends == "fulfilled" else "reject", value),)
        found.append(Scenario(thenable, ends, (s.Thenable(thenable, answer),)))
        found.append(Scenario(thenable, ends, (s.Thenable(thenable),), after=answer))
    return tuple(found)


@cache
def misbehaving(place: int, value: Value | None = None) -> tuple[Scenario, ...]:
    """Those that throw or answer twice, also once they have answered with a pending promise."""
    name, promise, value, ignored = f"t{place}", f"p{place}", value or str(place), f"error{place}"
    fulfil, reject = s.Answer(name, "resolve", value), s.Answer(name, "reject", value)
    follow, too_late = replace(fulfil, value=promise), replace(reject, value=ignored)
    pending, later = s.Deferred(promise), (s.Resolve(promise, value),)
    return (
        Scenario(name, "rejected", (s.Thenable(name, unreadable=value),)),
        Scenario(name, "rejected", (s.Thenable(name, throws=value),)),
        Scenario(name, "rejected", (s.Thenable(name, (reject, replace(fulfil, value=ignored))),)),
        Scenario(name, "fulfilled", (s.Thenable(name, (fulfil, too_late)),)),
        Scenario(name, "fulfilled", (s.Thenable(name, (fulfil,), ignored),)),
        Scenario(name, "fulfilled", (pending, s.Thenable(name, (follow, too_late))), after=later),
        Scenario(name, "fulfilled", (pending, s.Thenable(name, (follow,), ignored)), after=later),
    )


def every(place: int, value: Value | None = None) -> tuple[Scenario, ...]:
    return well_behaved(place, value) + misbehaving(place, value)


def settling(promise: Name, state: State, value: Value) -> Step:
    return (s.Resolve if state == "fulfilled" else s.Reject)(promise, value)


def settled_in_handlers(place: int) -> tuple[Scenario, ...]:
    """Those scenarios that end after the use, with that end moved into a handler."""
    start, derived, handler = f"p{place}1", f"p{place}2", f"h{place}1"

    def in_handler(body: Program) -> Program:
        then = s.Then(derived, start, s.Handler(handler, body))
        return s.Deferred(start), then, s.Resolve(start, "99")

    late = (each for each in well_behaved(place) if each.after)
    return tuple(each._replace(after=in_handler(each.after)) for each in late)


def around(use: Program, chosen: Sequence[Scenario], random: Random) -> Program:
    """A program in which `use` meets these scenarios. They end in any order, in a turn or two."""
    endings = [each.after for each in chosen if each.after]
    if endings and random.random() < 0.5:
        endings.append((Idle(),))
    random.shuffle(endings)
    late = (step for ending in endings for step in ending)
    made = (step for each in chosen for step in each.made)
    return *made, Idle(), *(step for each in chosen for step in each.before), *use, *late


def observers(of: Name, numbers: Sequence[int]) -> Program:
    return tuple(s.Then(f"p{n}", of, s.Handler(f"h{n}"), s.Handler(f"h{n}0")) for n in numbers)
