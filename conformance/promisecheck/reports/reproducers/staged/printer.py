"""Prints each step as a call of the stage's method of that name, in any language."""

from abc import abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import fields

from promisecheck.layers.evidence import Proof
from promisecheck.model.program import Idle, Name, Program, Step, wire_name
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Trace
from promisecheck.reports.reproducers.printer import Printer


class StagedPrinter(Printer):
    """A script calls the stage by the name of its layer."""

    companion = "STAGE"
    drivers: ClassVar[Path]
    """The folder in which the layer's file has that stage."""

    @abstractmethod
    def call(self, method: str, name: Name | None, body: Program, options: dict[str, Any]) -> None:
        """`options` are the step's other fields, where they do not have their defaults."""

    def parameters(self) -> str:
        return f"{self.layer.name}, idle"

    def sources(self) -> list[Path]:
        return [self.drivers / f"{self.layer.name}{self.prelude.suffix}", self.prelude]

    def print_steps(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, Idle):
                super().print_steps([step])
                continue
            options = {
                field.name: value
                for field in fields(step)
                if (value := getattr(step, field.name)) != field.default
            }
            method = f"{self.layer.name}.{wire_name(type(step).__name__)}"
            self.call(method, options.pop("name", None), options.pop("body", ()), options)

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        # A script that hangs or crashes fails by itself.
        return list(violation.evidence) if isinstance(violation, Proof) else ["hung"]
