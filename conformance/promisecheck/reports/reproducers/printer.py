"""What every printer of reproducers does, whatever its layer and language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, NamedTuple

from promisecheck.model.program import Program, Step, Value, weight, wire_name
from promisecheck.model.rule import Violation
from promisecheck.model.target import Hello, Target
from promisecheck.model.trace import Trace
from promisecheck.model.values import KINDS, kind

BASE_SECONDS = 4
STEPS_PER_SECOND = 400
"""Enough for a library that takes a real timer for each step."""


class Unprintable(Exception):
    """The program has a step or a value that the language does not."""


class Line(NamedTuple):
    depth: int
    text: str
    bookkeeping: bool = False


class Printer(ABC):
    """Prints a step with the method named after it: `CombineMany` with `print_combine_many`."""

    prelude: ClassVar[Path]
    indentation: ClassVar[str]
    makers: ClassVar[dict[str, str]]
    """An expression for each kind of value."""
    own_import: ClassVar[re.Pattern[str]]
    """Finds the imports of our own files, which the script has to carry."""

    def __init__(self, program: Program, hello: Hello) -> None:
        self.program, self.features, self.traits = program, hello.features, hello.traits
        self.lines: list[Line] = []
        self.depth = 0
        self.values: dict[Value, None] = {}
        self.print_steps(program)
        body, self.lines = self.lines, []
        for value in self.values:
            if kind(value) not in self.makers:
                raise Unprintable(value)
            self.declare(value)
        self.lines += body

    @abstractmethod
    def declare(self, value: Value) -> None:
        """Print the making of a value that is known by identity."""

    @abstractmethod
    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        """What the script logs when the target does what the trace shows."""

    @abstractmethod
    def script(self, trace: Trace, violation: Violation, target: Target) -> str: ...

    @abstractmethod
    def imported_file(self, importer: Path, name: str) -> Path: ...

    def print_steps(self, steps: Iterable[Step]) -> None:
        for step in steps:
            method = getattr(self, f"print_{wire_name(type(step).__name__)}", None)
            if method is None:
                raise Unprintable(step)
            method(step)

    def emit(self, text: str, *, bookkeeping: bool = False) -> None:
        self.lines.append(Line(self.depth, text, bookkeeping))

    @contextmanager
    def indented(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    def use(self, value: Value) -> Value:
        if kind(value) in KINDS:
            self.values[value] = None
        return value

    def snippet(self) -> str:
        return self._text(line for line in self.lines if not line.bookkeeping)

    def body(self) -> str:
        return self._text(line._replace(depth=line.depth + 1) for line in self.lines)

    def seconds(self) -> int:
        """After how long the script takes the target to hang."""
        return BASE_SECONDS + weight(self.program) // STEPS_PER_SECOND

    def bundle(self, path: Path, done: set[Path]) -> str:
        """A file's source, after that of the files of ours that it imports."""
        if path in done:
            return ""
        done.add(path)
        source = path.read_text(encoding="utf-8")
        names = self.own_import.findall(source)
        parts = [self.bundle(self.imported_file(path, name), done) for name in names]
        return "\n".join([*filter(None, parts), self.own_import.sub("", source)])

    def _text(self, lines: Iterable[Line]) -> str:
        return "\n".join(self.indentation * line.depth + line.text for line in lines)


def heading(violation: Violation) -> list[str]:
    """The comment at the top of a script. Only the rule's own words go in: they hold no code."""
    return [
        f"{violation.rule.id} ({violation.rule.source})",
        violation.rule.claim,
        "",
        "Run this in the directory of the check. It exits non-zero if the target does what it did.",
    ]
