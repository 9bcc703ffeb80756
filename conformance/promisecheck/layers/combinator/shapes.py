"""The layer's fixed programs: scenarios set against one another, wide lists and repeated calls."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, cycle, islice, pairwise, product
from random import Random
from typing import Literal, TypeAlias, get_args

from msgspec.structs import replace

from promisecheck.layers.combinator import rules
from promisecheck.layers.combinator.generator import CombinatorGenerator
from promisecheck.layers.combinator.monitor.combinations import BEHAVIOURS
from promisecheck.layers.combinator.steps import Combinator, Combine, CombineMany, Finally, Timing
from promisecheck.layers.combinator.traits import TRAITS, admits, combinators_in
from promisecheck.layers.core.sizes import LANDMARKS, LARGEST, REPETITIONS, at_every_size
from promisecheck.layers.promise.shapes import scenarios, sizes
from promisecheck.layers.promise.shapes.programs import Selection, small_programs
from promisecheck.layers.promise.shapes.scenarios import STATES, Scenario, around
from promisecheck.layers.promise.steps import Deferred, Handler, Reject, Resolve
from promisecheck.model.program import Idle, Name, Program, Repeat, Step, Value
from promisecheck.model.rule import rules_in
from promisecheck.model.scope import Scope

Filling: TypeAlias = Literal["plain", "early", "late"]

WIDTHS = (4, 5, 8, 9, 16, 17, 32, 33, 33, 33, 34, 65)
MOST_FILLERS = 40
"""A wider list has each of its filling promises several times."""
ODD_INPUTS = 5
VARIED_WIDTHS = (8, 16, 17, 24, 32, 32)
"""A trace shows no longer list in full."""
SECOND_CALL_WIDTHS = (1, 2, 3, 4, 5, 8, 9, 16, 17, 33)
TRIPLES = 50
PROGRAMS_PER_ENLARGED_ONE = 12


def budget(scope: Scope) -> int:
    """It also caps the programs of fixed shapes, so it must be no less than their number."""
    # Through an adapter for promises-aplus-tests, `finally` is all that shows.
    return 6_800 if combinators_in(scope) else 600


def examples(scope: Scope) -> list[Program]:
    offered = combinators_in(scope)
    repeating = repetitions(offered, "finally" in scope.features)
    chosen = Selection(scope, rules_in(rules), TRAITS, admits, rules.PLAIN_INPUT_REFUSED)
    return chosen.examples((), chain(map(wide_then_narrow, offered), repeating))


def shapes(scope: Scope, random: Random) -> Iterator[Program]:
    chosen = Selection(scope, rules_in(rules), TRAITS, admits, rules.PLAIN_INPUT_REFUSED)
    return chosen.shapes(_own_shapes(chosen, random), random)


def _own_shapes(chosen: Selection, random: Random) -> Iterator[Program]:
    scope = chosen.steered
    offered = combinators_in(scope)
    finallies = list(with_finally(random)) if "finally" in scope.features else []
    if chosen.has_scenarios:
        for combinator in offered:
            yield from combined(combinator, offered, random)
            yield from odd_one_out(combinator, random)
            yield from second_calls(combinator, offered, random)
        yield from finallies
    for combinator in offered:
        own = BEHAVIOURS[combinator]
        if scope.broken.isdisjoint((own.complete, own.decided, own.first_wins)):
            yield from uniform(combinator, random)
    if chosen.is_sound:
        for combinator in offered:
            yield from mixtures(combinator, chosen.odd_values, random)
            yield from whole_lists(combinator, random)
        number = budget(scope) // PROGRAMS_PER_ENLARGED_ONE
        small = small_programs(CombinatorGenerator(scope), number, random)
        ways = sizes.ENLARGEMENTS + ((padded, padded, repeated) if offered else ())
        yield from sizes.enlarged(ways, small, random)
        yield from sizes.enlarged(sizes.ENLARGEMENTS, finallies[::2], random)


def combined(
    combinator: Combinator, offered: Sequence[Combinator], random: Random
) -> Iterator[Program]:
    """Every pair, some triples, and pairs in which one is the result of another combinator."""
    wider = [scenarios.well_behaved(n) + scenarios.settled_in_handlers(n) for n in (1, 2, 3)]
    triples = [tuple(map(random.choice, wider)) for _ in range(TRIPLES)]
    nested = []
    for inner, second, first in product(offered, _promised(2), _promised(1)):
        result = second._replace(value="p8", before=(Combine("p8", inner, (second.value,)),))
        nested.append((result, first)[:: random.choice((1, -1))])
    for chosen in (*product(*map(scenarios.well_behaved, (1, 2))), *triples, *nested):
        call = Combine("p9", combinator, tuple(each.value for each in chosen))
        yield around((call,), chosen, random)


def _promised(place: int) -> list[Scenario]:
    """A promise that is fulfilled or rejected, before its use or after."""
    promise, made = f"p{place}", (Deferred(f"p{place}"),)
    endings = [(ends, (scenarios.settling(promise, ends, str(place)),)) for ends in STATES]
    early = [Scenario(promise, ends, made + settle) for ends, settle in endings]
    return early + [Scenario(promise, ends, made, after=settle) for ends, settle in endings]


def with_finally(random: Random) -> Iterator[Program]:
    sources = (each for each in scenarios.well_behaved(1) if each.value == "p1")
    for source, returned in product(sources, scenarios.well_behaved(2)):
        call = Finally("p9", "p1", Handler("h1", returns=returned.value))
        yield around((call,), (source, returned), random)


def _usual(combinator: Combinator, promise: Name) -> Step:
    """Settles an input so that it does not decide the result, or the others would not count."""
    return (Reject if combinator == "any" else Resolve)(promise, promise[1:])


def _unusual(combinator: Combinator, promise: Name) -> Step:
    return (Resolve if combinator == "any" else Reject)(promise, promise[1:])


def _filler(
    combinator: Combinator, filling: Filling, promises: int, width: int, random: Random
) -> tuple[list[Value], Scenario]:
    """Inputs that make up the numbers, and the scenario of all of them as one."""
    if filling == "plain":
        return [str(100 + index) for index in range(width)], Scenario("")
    names = [f"p{100 + index}" for index in range(min(promises, width))]
    made = tuple(map(Deferred, names))
    settlings = tuple(_usual(combinator, name) for name in random.sample(names, len(names)))
    early = Scenario("", made=made + settlings)
    late = Scenario("", made=made, after=settlings)
    return list(islice(cycle(names), width)), early if filling == "early" else late


def uniform(combinator: Combinator, random: Random) -> Iterator[Program]:
    """Inputs that are all alike but for the last, at every size."""
    usual = CombineMany("p1", combinator, LARGEST, rejecting=combinator == "any")
    variants = [
        replace(usual, timing=timing, last_differs=last_differs)
        for timing, last_differs in product(get_args(Timing), (False, True))
        # A promise that is settled in the turn of the call may have a head start.
        if not (last_differs and combinator == "race" and timing in ("settled", "plain"))
    ]
    variants += [replace(usual, rejecting=not usual.rejecting)]
    for variant, size in at_every_size(variants, random):
        yield (replace(variant, size=size),)
    yield (replace(usual, timing="descending"),)


def odd_one_out(combinator: Combinator, random: Random) -> Iterator[Program]:
    """Many inputs of one scenario, and one of another at the front, inside or at the back."""
    for odd, filling, place in product(scenarios.well_behaved(1), get_args(Filling), range(3)):
        width = random.choice(WIDTHS)
        inputs, filler = _filler(combinator, filling, 1, width - 1, random)
        inputs.insert((0, 2, width)[place], odd.value)
        yield around((Combine("p9", combinator, tuple(inputs)),), [odd, filler], random)


def _fitting(every: Sequence[Scenario], combinator: Combinator, decides: bool) -> list[Scenario]:
    states = BEHAVIOURS[combinator].decided_by
    return [each for each in every if each.ends and (each.ends in states) == decides] or [*every]


def mixtures(combinator: Combinator, values: Sequence[Value], random: Random) -> Iterator[Program]:
    """A list as wide as each landmark, in which several inputs have scenarios of their own."""

    def odd_input(place: int, decides: bool) -> Scenario:
        value = random.choice(values) if random.random() < 0.4 else str(place)
        inner = Combine(f"p{place}", combinator, () if combinator == "any" else (value,))
        result = Scenario(inner.id, "fulfilled" if inner.inputs else "rejected", before=(inner,))
        every = (*scenarios.every(place, value), result)
        return random.choice(_fitting(every, combinator, decides))

    for width, filling, decided in product(LANDMARKS[4:], get_args(Filling), (False, True)):
        deciders = random.sample(range(ODD_INPUTS), random.randint(1, 3) if decided else 0)
        odd = [odd_input(index + 1, index in deciders) for index in range(ODD_INPUTS)]
        inputs, filler = _filler(combinator, filling, MOST_FILLERS, width - ODD_INPUTS, random)
        # They stand together, as a trace shows only the first few runs of a long list.
        place = random.choice((0, random.randint(0, len(inputs)), len(inputs)))
        inputs[place:place] = [each.value for each in odd]
        yield around((Combine("p9", combinator, tuple(inputs)),), [*odd, filler], random)


def whole_lists(combinator: Combinator, random: Random) -> Iterator[Program]:
    """Many inputs that all have one scenario, or each any that does not decide the result."""
    places = [scenarios.every(place) for place in range(101, 134)]
    alike = [column[: random.choice((17, 33))] for column in zip(*places, strict=True)]
    undecided = [_fitting(every, combinator, decides=False) for every in places]
    varied = [tuple(map(random.choice, undecided[:width])) for width in VARIED_WIDTHS]
    pauses = [Scenario("", after=(Idle(),))] * 3
    for chosen in (*alike, *varied):
        call = Combine("p9", combinator, tuple(each.value for each in chosen))
        yield around((call,), [*chosen, *pauses], random)


def second_calls(
    first: Combinator, offered: Sequence[Combinator], random: Random
) -> Iterator[Program]:
    """A second call of the same width, which may get what the first one has not finished with."""
    for width, late, same in product(SECOND_CALL_WIDTHS, (None, _usual, _unusual), (True, False)):
        second = first if same else random.choice(offered)
        old, new = ([f"p{start + index}" for index in range(width)] for start in (100, 200))
        if late:
            ending = [_unusual(first, old[-1])]
            latecomers = [late(first, name) for name in old[:-1]]
        else:
            ending, latecomers = [_usual(first, name) for name in old], []
        # The second call is to have some of its inputs by then, and to wait for others.
        early = 0 if second == "race" else width - 1
        settlings = [_usual(second, name) for name in new]
        yield (
            *map(Deferred, old + new),
            *(Combine("p1", first, tuple(old)), *ending, Idle()),
            *(Combine("p2", second, tuple(new)), *settlings[:early], Idle()),
            *(*latecomers, Idle(), *settlings[early:]),
        )


def wide_then_narrow(combinator: Combinator) -> Program:
    """The second call gets whatever buffers the first gave back."""
    wide = CombineMany("p1", combinator, 33, rejecting=combinator == "any")
    narrow = Combine("p3", combinator, ("p2", "p2"))
    return wide, Idle(), Deferred("p2"), narrow, _usual(combinator, "p2")


def repetitions(offered: Sequence[Combinator], has_finally: bool) -> Iterator[Program]:
    """One call many times and then each once, so that what builds up shows in one program."""
    pending, fulfilled, rejected = names = "p1", "p2", "p3"
    start = *map(Deferred, names), Resolve(fulfilled, "2"), Reject(rejected, "3")

    def calls(numbers: Iterator[int]) -> Iterator[Step]:
        if has_finally:
            number = next(numbers)
            yield Finally(f"p{number}", rejected, Handler(f"h{number}", throws="error1"))
        for combinator in offered:
            usual = rejected if combinator == "any" else fulfilled
            for inputs in ((usual, usual), (pending,), (pending, rejected, fulfilled)):
                yield Combine(f"p{next(numbers)}", combinator, inputs)

    each_once = tuple(calls(count(2000)))
    for call in calls(count(1000)):
        yield *start, Repeat(REPETITIONS, (call,)), Idle(), *each_once, Resolve(pending, "1")


def padded(program: Program, size: int, random: Random) -> Iterator[Step]:
    """Each list of inputs is filled up with some that do not decide the result."""
    pending, rejected = sizes.SPARE, "p1001"

    def pad(steps: Program) -> Iterator[Step]:
        for step in steps:
            if isinstance(step, Combine):
                shared = {"race": pending, "any": rejected}.get(step.combinator)
                padding = (shared or str(1000 + index) for index in range(size - len(step.inputs)))
                place = random.choice((0, len(step.inputs)))
                yield replace(step, inputs=(*step.inputs[:place], *padding, *step.inputs[place:]))
            else:
                yield sizes.with_bodies(step, pad)

    yield from (Deferred(pending), Deferred(rejected), Reject(rejected, "1001"), *pad(program))


def repeated(program: Program, size: int, random: Random) -> Iterator[Step]:
    """One call is made again and again, on the same inputs or with its last result as the first."""
    chosen, nesting = sizes.one_of(Combine, program, random), random.random() < 0.5
    for step in program:
        yield step
        if chosen and step is chosen:
            again = list(sizes.copies(chosen, size))
            if nesting:
                for last, copy in pairwise((chosen, *again)):
                    yield replace(copy, inputs=(last.id, *copy.inputs[1:]))
            else:
                yield Repeat(len(again), (again[0],))
