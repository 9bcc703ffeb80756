"""The sizes at which layers try their fixed shapes."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")

EVERY_SIZE_UP_TO = 300
LARGEST = 20_000
# Inline slots and growing buffers change shape at small counts and at powers of two.
EDGES = sorted({*range(1, 11), *(2**power + step for power in range(4, 9) for step in (-1, 0, 1))})
LANDMARKS = sorted({*EDGES, 12, 20, 24, 48, 50, 100, 1025})
"""The edges, and the round numbers that a programmer might choose for a limit."""
BEYOND = (500, 512, 513, 1000, 1024, 1025, 2049, 4097)
REPETITIONS = 260
"""How often a program repeats one thing, to bring out a counter or a pool that leaks."""


def at_every_size(variants: Sequence[T], random: Random) -> Iterator[tuple[T, int]]:
    """Every variant at the edges and at 1,025, and some variant at each other size."""
    for size in (*range(1, EVERY_SIZE_UP_TO + 1), *BEYOND):
        for variant in variants if size in EDGES or size == 1025 else [random.choice(variants)]:
            yield variant, size
