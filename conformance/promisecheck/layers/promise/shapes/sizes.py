"""Long chains, wide fans and copies of one small program, at every size."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise, product
from random import Random
from typing import get_args

from msgspec.structs import replace

from promisecheck.layers.core.sizes import BEYOND, EDGES, EVERY_SIZE_UP_TO, LARGEST, at_every_size
from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Program, Step, Value, map_texts
from promisecheck.model.values import CONSTANTS

SETTLINGS: tuple[s.Resolve | s.Reject, ...] = (s.Resolve("p1", "1"), s.Reject("p1", "error1"))
COPIES = (5, 17)
NESTS = (9, 17, 33, 66, 130)


def meeting(bulk: Step, settling: Step, timing: str) -> Program:
    """A program in which `bulk` meets the promise p1 while it is pending, or settled."""
    start = s.Deferred("p1")
    match timing:
        case "pending":
            return start, bulk, settling
        case "pending at idle":
            return start, bulk, Idle(), settling
        case "settled":
            return start, settling, bulk
        case _:
            # The queue has to grow while it drains, with jobs behind it and ahead of it.
            grow, fails = s.Handler("h1", (bulk,)), isinstance(settling, s.Reject)
            then = s.Then("p3", "p1", None, grow) if fails else s.Then("p3", "p1", grow)
            return start, s.Fan("tally2", "p1", 3), then, s.Fan("tally3", "p1", 2), settling


def copy_of(program: Program, number: int) -> Program:
    """The same program with names and values of its own."""

    def renamed(text: str) -> str:
        return f"{text}{number:03}" if text[-1].isdigit() and text not in CONSTANTS else text

    return map_texts(program, renamed)  # type: ignore[no-any-return]


def interleaved_copies(examples: Iterable[Program]) -> Iterator[Program]:
    """Copies of each example that advance in step, so that much of one thing is in each turn."""
    for example, size in product(examples, COPIES):
        rows = zip(*(copy_of(example, number) for number in range(size)), strict=True)
        yield tuple(step for row in rows for step in dict.fromkeys(row))


def nests() -> Iterator[Program]:
    """Unlike a chain's, these thenables log each read and call, and they answer twice."""
    for size in NESTS:
        values = ["1", *(f"t{number}" for number in range(1, size + 1))]
        thenables = (
            s.Thenable(name, (s.Answer(name, "resolve", inner), s.Answer(name, "reject", "2")))
            for inner, name in pairwise(values)
        )
        yield *thenables, s.Deferred("p1"), s.Resolve("p1", values[-1])


def twice(first: Program) -> Program:
    """A large program, and then a small one that gets whatever buffers the first gave back."""
    second = meeting(s.Fan("tally1", "p1", 3), SETTLINGS[0], "pending")
    return *first, Idle(), *copy_of(second, 1)


def growing_bursts() -> Iterator[Step]:
    """Ever larger bursts of jobs, each while the queue drains, so that a ring grows wrapped."""
    yield from (s.Deferred("p1"), SETTLINGS[0])
    for power in range(3, 11):
        burst = s.Fan(f"tally{power}", "p1", 2**power + 1)
        yield from (s.Then(f"p{power}", "p1", s.Handler(f"h{power}", (burst,))), Idle())


def for_a_fresh_process() -> list[Program]:
    """A queue may grow only once, and a stale buffer would show in some later program."""
    fans = (meeting(s.Fan("tally1", "p1", size), SETTLINGS[0], "pending") for size in (9, 1025))
    return [tuple(growing_bursts()), *map(twice, fans)]


def programs(odd_values: Sequence[Value], random: Random) -> Iterator[Program]:
    fan = partial(s.Fan, "tally1", "p1")
    links = [partial(s.Chain, "p2", "p1", link) for link in get_args(s.Link)]
    chains = list(product(links, SETTLINGS, ("pending at idle", "settled")))

    for timing in ("in a handler", "pending", "settled"):
        for settling, size in at_every_size(SETTLINGS, random):
            program = meeting(fan(size), settling, timing)
            yield twice(program) if size in EDGES or size in BEYOND else program
    for settling, timing, size in product(SETTLINGS, ("pending", "settled"), (2, 3, 9, 33)):
        yield meeting(fan(size, shared=True), settling, timing)
    for link, settling, timing in chains:
        yield meeting(link(1025), settling, timing)
    for size in range(1, EVERY_SIZE_UP_TO + 1):
        link, settling, timing = random.choice(chains)
        value = random.choice((settling.value, *odd_values))
        yield meeting(link(size), replace(settling, value=value), timing)
    for link, settling in product(links, SETTLINGS):
        yield meeting(link(LARGEST), settling, "pending at idle")
    yield meeting(fan(LARGEST), SETTLINGS[0], "pending")
    yield meeting(fan(LARGEST), SETTLINGS[1], "settled")
