"""Long sequences, wide collections and deep nests, at every size."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import get_args

from msgspec.structs import replace

from promisecheck.layers.core.sizes import EDGES, EVERY_SIZE_UP_TO, LARGEST
from promisecheck.layers.executor import steps as s
from promisecheck.layers.executor.dialects import dialect_of, vias
from promisecheck.layers.executor.many import fits, is_masked, rule_of
from promisecheck.layers.executor.rules import yieldables
from promisecheck.model.program import Program
from promisecheck.model.scope import Scope

EVERY_VARIANT_UP_TO = 33
_EVERY_SIZE = range(1, EVERY_SIZE_UP_TO + 1)
SIZES: dict[s.Shape, Sequence[int]] = {
    "sequence": (LARGEST,),  # It passes through every smaller size on its way.
    "list": (*_EVERY_SIZE, 1025),
    "dict": (*_EVERY_SIZE, 1025),
    "line": EDGES,
    "nest": _EVERY_SIZE,
}
SIZES_IN_PYTHON = SIZES | {
    "sequence": (1100,),
    "list": (*range(1, 101), 127, 128, 129, 255, 256, 257, 1025),
    "dict": (*EDGES, 1025),
    "nest": range(1, 66),
}
"""Its stack overflows much sooner, and starting a nested generator is a call."""


def programs(scope: Scope, random: Random) -> Iterator[Program]:
    variants = [
        variant
        for variant in _variants(scope)
        if rule_of(variant) not in scope.broken and not is_masked(variant, scope)
    ]
    for shape, sizes in (SIZES_IN_PYTHON if "coroutines" in scope.features else SIZES).items():
        alike = [variant for variant in variants if variant.shape == shape]
        # A run that expects a failure learns nothing of the other members.
        thorough = [each for each in alike if not each.rejecting and each.item != "plain"]
        for size in sizes if thorough else ():
            if shape == "sequence" or (size in EDGES and size <= EVERY_VARIANT_UP_TO):
                chosen = alike
            else:
                chosen = list(dict.fromkeys((random.choice(thorough), random.choice(alike))))
            yield from ((replace(variant, size=size),) for variant in chosen)
    yield from spelt_out(scope)


def spelt_out(scope: Scope) -> Iterator[Program]:
    """Wide, deep and repeated shapes, in ordinary steps so that the monitor sees all."""
    if scope.broken:
        return
    start = s.Deferred("p1"), s.Deferred("p2")
    if scope.allows(yieldables.MEMBER_FAILURE_THROWN_IN):
        for size in (9, 33, 129):
            wide = s.Collection("c1", ("p1", *["p2"] * (size - 1)))
            yield *start, wide, s.Start("r1", (s.Yield("c1"),)), s.Reject("p1", "error1")
    if scope.allows(yieldables.THUNK_CALLED_ONCE):
        thunks = s.Thunk("f1"), s.CallBack("f1"), s.Thunk("f2"), s.CallBack("f2")
        for keyed in (False, True):
            yield (
                *thunks,
                s.Collection("c1", ("f1", "f2"), keyed),
                s.Start("r1", (s.Yield("c1"),) * 2),
            )
    if scope.allows(yieldables.GENERATORS_NEST):
        for depth in (9, 17, 33):
            outer = (
                s.Nested(f"g{n + 1}", (s.Yield(f"g{n}", escapes=True),)) for n in range(1, depth)
            )
            yield s.Nested("g1", throws="error1"), *outer, s.Start("r1", (s.Yield(f"g{depth}"),))


def _variants(scope: Scope) -> Iterator[s.Many]:
    ways = vias(scope.features)
    for via in (None, "await") if "await" in ways[1:] else (None,):
        dialect = dialect_of(via or ways[0], scope)
        for shape, item, rejecting in product(SIZES, get_args(s.Item), (False, True)):
            if fits(step := s.Many("r1", shape, 1, item, rejecting, via), dialect):
                yield step
