"""Prints limit programs as JavaScript."""

import json
from pathlib import Path

from promisecheck.layers.limit import steps as s
from promisecheck.model.program import Program
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter
from promisecheck.reports.reproducers.limit.printer import LimitPrinter

VERBS: dict[s.How, str] = {"ok": "resolve", "fail": "reject", "throw": "throws"}


class LimitJavaScript(LimitPrinter, JavaScriptPrinter):
    prelude = Path(__file__).with_name("prelude.mjs")
    verbs = VERBS
    twinning = "sharesPromiseWith"

    def print_program(self) -> None:
        self.bookkeep("const { parallel, gather, limiter } = target")
        super().print_program()

    def declare_tasks(self, names: str) -> None:
        self.emit(f"const {{ {names} }} = tasks; // Each returns a promise, and ends when told to.")

    def callback(self, function: str, body: Program, argument: object = None) -> None:
        before = "" if argument is None else f"{argument}, "
        with self.block(f"{function}({before}() => {{", "});"):
            self.print_steps(body)

    def new_flood(self, step: s.Flood) -> str:
        fields = [f'kind: "{step.kind}"', f"n: {json.dumps(step.n)}", f"size: {step.size}"]
        fields += ["failing: true"] if step.failing else []
        fields += ["lastDiffers: true"] if step.last_differs else []
        fields += [f'pace: "{step.pace}"'] if step.pace != "settled" else []
        return f"flood({{ {', '.join(fields)} }})"

    def release_arguments(self, step: s.Release) -> str:
        return f"{step.count or 'undefined'}, true" if step.newest_first else str(step.count or "")


PRINTER = LimitJavaScript
