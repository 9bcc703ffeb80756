"""Prints each step as a call of the stage's method of that name."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import fields

from promisecheck.layers.evidence import Proof
from promisecheck.model.program import Idle, Step, wire_name
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Trace
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter
from promisecheck.reports.reproducers.printer import Printer
from promisecheck.reports.reproducers.python import PythonPrinter


class StagedPrinter(Printer):
    stage: ClassVar[str]
    """What the script calls the stage."""

    def print_call(self, method: str, name: str | None, options: dict[str, Any]) -> None:
        raise NotImplementedError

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
            method = f"{self.stage}.{wire_name(type(step).__name__)}"
            self.print_call(method, options.pop("name", None), options)

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        # A script that hangs or crashes fails by itself.
        return list(violation.evidence) if isinstance(violation, Proof) else ["hung"]


class StagedJavaScript(StagedPrinter, JavaScriptPrinter):
    def print_call(self, method: str, name: str | None, options: dict[str, Any]) -> None:
        body = options.pop("body", ())
        arguments = [json.dumps(name)] if name else []
        pairs = [f"{key}: {json.dumps(value)}" for key, value in options.items()]
        if not body:
            arguments += [f"{{ {', '.join(pairs)} }}"] if pairs else []
            self.emit(f"{method}({', '.join(arguments)});")
            return
        self.emit(f"{method}({arguments[0]}, {{ {', '.join([*pairs, 'body() {'])}")
        with self.indented():
            self.print_steps(body)
        self.emit("} });")


class StagedPython(StagedPrinter, PythonPrinter):
    # The driver's files import each other by relative names.
    own_import = re.compile(r"^from ((?:promisecheck)?\.\S+) import .*\n", re.MULTILINE)

    def imported_file(self, importer: Path, name: str) -> Path:
        if name.startswith("."):
            return importer.with_stem(name.removeprefix("."))
        return super().imported_file(importer, name.removeprefix("promisecheck."))

    def body(self) -> str:
        return f"    {self.stage}, idle = target, target.idle\n{super().body()}"

    def print_call(self, method: str, name: str | None, options: dict[str, Any]) -> None:
        body = options.pop("body", ())
        arguments = [json.dumps(name)] if name else []
        for key, value in options.items():
            arguments.append(f"{key}={json.dumps(value) if isinstance(value, str) else value}")
        if body:
            self.emit(f"def on_{name}():")
            with self.indented():
                self.print_steps(body)
            arguments.append(f"body=on_{name}")
        self.emit(f"{method}({', '.join(arguments)})")
