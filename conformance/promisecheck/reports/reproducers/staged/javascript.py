"""Prints the programs of a layer with a stage as JavaScript."""

import json
from pathlib import Path
from typing import Any

from promisecheck.model.program import Name, Program
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter
from promisecheck.reports.reproducers.staged.printer import StagedPrinter
from promisecheck.targets import DRIVERS


class StagedJavaScript(StagedPrinter, JavaScriptPrinter):
    prelude = Path(__file__).with_name("prelude.mjs")
    drivers = DRIVERS / "js"

    def call(self, method: str, name: Name | None, body: Program, options: dict[str, Any]) -> None:
        pairs = [f"{key}: {json.dumps(value)}" for key, value in options.items()]
        if body:
            fields = ", ".join([*pairs, "body() {"])
            with self.block(f'{method}("{name}", {{ {fields}', "} });"):
                self.print_steps(body)
        else:
            arguments = [json.dumps(name)] if name else []
            arguments += [f"{{ {', '.join(pairs)} }}"] if pairs else []
            self.do(f"{method}({', '.join(arguments)})")


PRINTER = StagedJavaScript
