"""What a printer needs to know of a language, and the parts that it puts a script together from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from textwrap import indent
from typing import ClassVar, NamedTuple

from promisecheck.model.program import Value
from promisecheck.model.target import Hello, Source, Target


class Test(NamedTuple):
    """An expression and the very value that it should have, or else a condition."""

    actual: str
    wanted: str | None = None
    has_lookalikes: bool = False
    """A comparison of contents might take another value for it: a copy, or false for 0."""


class Unprintable(Exception):
    """The program or the observation has something that the language does not."""


class Wrapper(NamedTuple):
    """Templates for an object around a value, such as an entry of `allSettled`."""

    test: str
    inner: str
    literal: str | None = None


@dataclass
class Script:
    heading: list[str]
    program: list[str]
    assertion: list[str]
    helpers: dict[str, str]
    """A definition for each name that the program might use."""
    listeners: dict[str, str]
    """Functions for the events `unhandled`, `handled_late` and `uncaught`."""
    turns: int
    """How many rounds of the event loop the target needed to go idle."""
    seconds: int | None
    """After how long it counts as hung, if that is the failure."""
    timeout_ms: int | None
    """Timers of this delay or more must not fire."""


class Language(ABC):
    suffix: ClassVar[str]
    comment: ClassVar[str]
    indentation: ClassVar[str]
    terminator: ClassVar[str]
    literals: ClassVar[Mapping[Value, str]]
    """The constants that it spells otherwise than a program does."""
    makers: ClassVar[Mapping[str, str]]
    """For each kind of value, an expression in which `NAME` stands for the value's name."""
    wrappers: ClassVar[Mapping[str, Wrapper]]
    syntax: ClassVar[Mapping[str, str]]
    """Templates for what differs only in spelling."""

    def __init__(self, target: Target, hello: Hello) -> None:
        self.target, self.hello, self.source = target, hello, hello.source

    def say(self, what: str, *parts: object) -> str:
        return self.syntax[what].format(*parts)

    def indented(self, lines: Iterable[str]) -> list[str]:
        return indent("\n".join(lines), self.indentation).splitlines()

    def needed(self, code: str, source: Source, helpers: Mapping[str, str]) -> list[str]:
        """The definitions of the names in some code, and of the names in those."""
        definitions, texts = {**source.definitions, **helpers}, [code, *source.setup]
        used: set[str] = set()
        for text in texts:
            new = self.names_in(text).intersection(definitions) - used
            used |= new
            texts += (definitions[name] for name in new)
        return list(dict.fromkeys(text for name, text in definitions.items() if name in used))

    @abstractmethod
    def names_in(self, code: str) -> set[str]: ...

    @abstractmethod
    def block(self, head: str, body: list[str]) -> list[str]: ...

    @abstractmethod
    def clauses(self, bodies: Mapping[str, list[str]]) -> list[str]:
        """One statement of several blocks, such as `try` and `finally`."""

    @abstractmethod
    def guarded(self, body: list[str], handler: list[str]) -> list[str]:
        """The handler knows what the body threw as `error`."""

    @abstractmethod
    def function(
        self, name: str, parameters: str, body: list[str], form: str
    ) -> tuple[list[str], str]:
        """The statements that must come first, and an expression for the function."""

    @abstractmethod
    def is_same(self, test: Test) -> str: ...

    @abstractmethod
    def text_of(self, script: Script) -> str: ...
