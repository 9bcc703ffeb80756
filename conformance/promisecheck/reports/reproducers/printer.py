"""What every printer of reproducers does, whatever its layer and language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from promisecheck.model.layer import Layer
from promisecheck.model.program import Name, Program, Step, Value, weight, wire_name
from promisecheck.model.rule import Violation
from promisecheck.model.target import Hello, Target
from promisecheck.model.trace import Trace
from promisecheck.model.values import KINDS, UNDEFINED, kind

BASE_SECONDS = 4
STEPS_PER_SECOND = 400
"""Enough for a library that takes a real timer for each step."""
PRELUDE_FOLLOWS = "The rest is the prelude, which is the same for every such program."


class Unprintable(Exception):
    """The program has a step or a value that the language does not."""


class Line(NamedTuple):
    depth: int
    text: str
    bookkeeping: bool
    """It only keeps the log, so a snippet leaves it out."""


class Printer(ABC):
    """Prints a step with the method named after it: `CombineMany` with `print_combine_many`.

    A printer inherits from one subclass for its layer and from one for its language.
    """

    prelude: ClassVar[Path]
    companion: ClassVar[str] = "finish"
    """What the prelude's `reproduce` takes beside the program."""

    indentation: ClassVar[str]
    terminator: ClassVar[str]
    comment_sign: ClassVar[str]
    makers: ClassVar[dict[str, str]]
    """An expression for each kind of value."""
    names_errors: ClassVar[bool]
    """Whether the log says what was thrown. It cannot where that may be a wrapper."""
    own_import: ClassVar[re.Pattern[str]]
    """Finds the imports of our own files, which the script has to carry."""

    def __init__(self, layer: Layer, program: Program, hello: Hello) -> None:
        self.layer, self.program, self.hello = layer, program, hello
        self.lines: list[Line] = []
        self.depth = 0
        self.values: dict[Value, None] = {}
        """Those that the program uses and that are known by identity, in order."""

    # What a layer supplies

    @abstractmethod
    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        """What the script logs when the target does what the trace shows."""

    def print_program(self) -> None:
        self.print_steps(self.program)

    def parameters(self) -> str:
        """Those of the function `program`."""
        return "target"

    def sources(self) -> list[Path]:
        """The files that a script carries, along with those of ours that they import."""
        return [self.prelude]

    # What a language supplies

    @abstractmethod
    def script(self, trace: Trace, violation: Violation, target: Target) -> str: ...

    @abstractmethod
    def imported_file(self, importer: Path, name: str) -> Path: ...

    @abstractmethod
    def assign(self, name: Name, expression: str) -> None: ...

    @abstractmethod
    def register(self, helper: str, name: Name) -> None:
        """Hand a value to a helper of the prelude, under its name."""

    @abstractmethod
    def throw(self, value: Value) -> str: ...

    @abstractmethod
    def spelt(self, name: str) -> str:
        """A name in snake case, in the language's own case."""

    @abstractmethod
    def exported(self, part: str) -> str:
        """How a program reaches a part of the target."""

    # Printing

    def print_steps(self, steps: Iterable[Step]) -> None:
        for step in steps:
            method = getattr(self, f"print_{wire_name(type(step).__name__)}", None)
            if method is None:
                raise Unprintable(step)
            method(step)

    def emit(self, *texts: str, bookkeeping: bool = False) -> None:
        self.lines += [Line(self.depth, text, bookkeeping) for text in texts]

    def do(self, statement: str) -> None:
        self.emit(statement + self.terminator)

    def bookkeep(self, statement: str) -> None:
        self.emit(statement + self.terminator, bookkeeping=True)

    def note(self, text: str) -> None:
        """Have the script log a line."""
        self.bookkeep(f'note("{text}")')

    def define(self, name: Name, expression: str) -> None:
        self.assign(name, expression)
        self.register("name", name)

    def leave(self, throws: Value | None, returns: Value = UNDEFINED) -> None:
        """Print how a function ends, unless it just does."""
        if throws is not None:
            self.do(self.throw(throws))
        elif returns != UNDEFINED:
            self.do(f"return {self.use(returns)}")

    @contextmanager
    def block(self, opening: str, closing: str = "") -> Iterator[None]:
        self.emit(opening)
        self.depth += 1
        yield
        self.depth -= 1
        if closing:
            self.emit(closing)

    def use(self, value: Value) -> str:
        if kind(value) in KINDS:
            self.values[value] = None
        return value

    def use_all(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.use, values))

    # The parts of a script

    def snippet(self) -> str:
        return self._text(line for line in self._listing if not line.bookkeeping)

    def body(self) -> str:
        return self._text(line._replace(depth=line.depth + 1) for line in self._listing)

    def heading(self, violation: Violation, *more: str) -> str:
        """Only the rule's own words go into this comment: they hold no code."""
        rule = violation.rule
        how = "Run this in the directory of the check."
        lines = [f"{rule.id} ({rule.source})", rule.claim, ""]
        lines += [f"{how} It exits non-zero if the target does what it did.", *more]
        return "".join(f"{self.comment_sign} {line}".rstrip() + "\n" for line in lines)

    def settings(self, trace: Trace, violation: Violation) -> dict[str, object]:
        """`seconds` is after how long the script takes the target to hang."""
        seconds = BASE_SECONDS + weight(self.program) // STEPS_PER_SECOND
        return {"seconds": seconds, "observed": self.observations(trace, violation)}

    def bundle(self) -> str:
        """The text of each source once, after that of the files of ours that it imports."""
        texts: dict[Path, str] = {}

        def add(path: Path) -> None:
            text = path.read_text(encoding="utf-8")
            for name in self.own_import.findall(text):
                add(self.imported_file(path, name).resolve())
            texts[path] = self.own_import.sub("", text)

        for path in self.sources():
            add(path.resolve())
        return "\n".join(texts.values())

    @cached_property
    def _listing(self) -> list[Line]:
        self.print_program()
        program, self.lines = self.lines, []
        for value in list(self.values):
            if kind(value) not in self.makers:
                raise Unprintable(value)
            self.define(value, self.makers[kind(value)])
        return self.lines + program

    def _text(self, lines: Iterable[Line]) -> str:
        return "\n".join(self.indentation * line.depth + line.text for line in lines)
