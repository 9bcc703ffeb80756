"""A target, and what its driver says about it."""

from dataclasses import dataclass

from msgspec import Struct

from promisecheck.model.layer import Trait


@dataclass(frozen=True)
class Target:
    name: str
    """As the user typed it."""
    command: tuple[str, ...]
    """Starts the driver."""
    specifier: str
    """What the driver loads, seen from the current directory."""
    builtin: bool = False
    """The specifier is an adapter file of ours, which a reproducer has to carry."""


class Hello(Struct, frozen=True):
    """A driver's first reply."""

    language: str
    runtime: str
    features: frozenset[str]
    values: frozenset[str]
    version: str | None = None
    traits: dict[str, Trait] = {}
    notes: list[str] = []


class CannotCheck(Exception):
    """No verdict is possible, for a reason that the user can mend."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause)
        self.hint = hint
