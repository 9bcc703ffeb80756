"""Long chains and wide fans, at every size."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random
from typing import get_args

from promisecheck.layers.promise import steps as s
from promisecheck.layers.sizes import LARGEST, at_every_size
from promisecheck.model.program import Idle, Program, Step

SETTLINGS = (s.Resolve("p1", "1"), s.Reject("p1", "error1"))


def around(bulk: Step, settling: Step, timing: str) -> Program:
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
            grow = s.Handler("h1", (bulk,))
            then = s.Then("p3", "p1", *((None, grow) if settling is SETTLINGS[1] else (grow,)))
            return start, s.Fan("tally2", "p1", 3), then, s.Fan("tally3", "p1", 2), settling


def programs(random: Random) -> Iterator[Program]:
    fan = partial(s.Fan, "tally1", "p1")
    links = [partial(s.Chain, "p2", "p1", link) for link in get_args(s.Link)]
    chains = list(product(links, SETTLINGS, ("pending at idle", "settled")))

    for timing in ("pending", "settled", "in a handler"):
        for settling, size in at_every_size(SETTLINGS, random):
            yield around(fan(size), settling, timing)
    for link, settling, timing in chains:
        yield around(link(1025), settling, timing)
    for size in range(1, 301):
        link, settling, timing = random.choice(chains)
        yield around(link(size), settling, timing)
    for link, settling in product(links, SETTLINGS):
        yield around(link(LARGEST), settling, "pending at idle")
    yield around(fan(LARGEST), SETTLINGS[0], "pending")
    yield around(fan(LARGEST), SETTLINGS[1], "settled")
