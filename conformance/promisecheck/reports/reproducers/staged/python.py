"""Prints the programs of a layer with a stage as Python."""

import json
from pathlib import Path
from typing import Any

from promisecheck.model.program import Name, Program
from promisecheck.reports.reproducers.python import PythonPrinter
from promisecheck.reports.reproducers.staged.printer import StagedPrinter
from promisecheck.targets import DRIVERS


class StagedPython(StagedPrinter, PythonPrinter):
    prelude = Path(__file__).with_name("prelude.py")
    drivers = DRIVERS / "python"

    def call(self, method: str, name: Name | None, body: Program, options: dict[str, Any]) -> None:
        arguments = [json.dumps(name)] if name else []
        for key, value in options.items():
            arguments.append(f"{key}={json.dumps(value) if isinstance(value, str) else value}")
        if body:
            with self.block(f"def on_{name}():"):
                self.print_steps(body)
            arguments.append(f"body=on_{name}")
        self.do(f"{method}({', '.join(arguments)})")


PRINTER = StagedPython
