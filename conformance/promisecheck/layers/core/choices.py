"""What all generators share: drawing choices from bytes, fresh names and plain values."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from typing import TypeVar

from promisecheck.model.program import Name, Program, Value, map_texts, texts
from promisecheck.model.scope import Scope
from promisecheck.model.values import CONSTANTS, EVERYDAY_KINDS, KINDS, kind

T = TypeVar("T")

ZEROS = repeat(0)
THRESHOLDS = [int(255 - percent * 2.55) for percent in range(102)]
"""For each chance in percent, what a byte must exceed. Zero exceeds only that for 101."""


def throws_anything(scope: Scope) -> bool:
    """Whether what is no exception can be thrown, which in Python takes the adapter's help."""
    return "throws-only-exceptions" not in scope.features


def fails_with_anything(scope: Scope) -> bool:
    """Whether what is no exception can be both thrown and given as a reason."""
    return throws_anything(scope) and scope.traits.get("reasons") != "exceptions"


def with_odd_values(program: Program, scope: Scope) -> Iterator[Program]:
    """The program with each odd value in turn in the place of each of its everyday ones."""
    everyday = (text for text in texts(program) if text[-1].isdigit())
    for old in dict.fromkeys(
        text for text in everyday if kind(text) in ("number", *EVERYDAY_KINDS)
    ):
        for odd in _odd_values(scope):
            new = f"{odd}99" if odd in KINDS else odd
            yield map_texts(program, partial(_swapped, old, new))


def _swapped(old: str, new: str, text: str) -> str:
    return new if text == old else text


def _odd_values(scope: Scope) -> list[str]:
    return [value for value in (*KINDS, *CONSTANTS) if value in scope.values]


class Choices:
    """The base of a generator. A chunk that runs out yields zeros, the simplest choices."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.odd_values = _odd_values(scope)

    def start(self, chunk: bytes) -> None:
        """Begin a program."""
        self.load(chunk)
        self.serial = 0
        self.oddness = self.pick((0, 10, 30, 80))
        # Some faults need one odd value in several places, so a program has a favourite.
        self.favourite = self.pick(self.odd_values)

    def load(self, chunk: bytes) -> None:
        self.unread = chain(chunk, ZEROS)

    def byte(self) -> int:
        return next(self.unread)

    def pick(self, options: Sequence[T]) -> T:
        return options[next(self.unread) % len(options)]

    def chance(self, percent: int) -> bool:
        return next(self.unread) > THRESHOLDS[percent]

    def name(self, prefix: str) -> Name:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def plain(self) -> Value:
        """A value that is not a thenable; mostly a fresh one, so that a trace shows its origin."""
        if not self.chance(self.oddness):
            return self.name(self.pick(("", "", "object", "error")))
        value = self.favourite if self.chance(50) else self.pick(self.odd_values)
        return self.name(value) if value in KINDS else value
