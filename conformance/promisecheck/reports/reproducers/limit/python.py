"""Prints limit programs as Python."""

from pathlib import Path

from promisecheck.layers.limit import steps as s
from promisecheck.model.program import Program
from promisecheck.reports.reproducers.limit.printer import LimitPrinter
from promisecheck.reports.reproducers.python import PythonPrinter

VERBS: dict[s.How, str] = {"ok": "resolve", "fail": "reject", "throw": "raises", "cancel": "cancel"}


class LimitPython(LimitPrinter, PythonPrinter):
    prelude = Path(__file__).with_name("prelude.py")
    verbs = VERBS
    twinning = "shares_future_with"

    def declare_tasks(self, names: str) -> None:
        self.emit(f'[{names}] = tasks("{names}")  # Each returns a future, and ends when told to.')

    def callback(self, function: str, body: Program, argument: object = None) -> None:
        self.emit(f"@{function}" if argument is None else f"@{function}({argument})")
        with self.block("def _():"):
            self.print_steps(body)

    def new_flood(self, step: s.Flood) -> str:
        fields = [f'"{step.kind}"', f"n={step.n}", f"size={step.size}"]
        fields += ["failing=True"] if step.failing else []
        fields += ["last_differs=True"] if step.last_differs else []
        fields += [f'pace="{step.pace}"'] if step.pace != "settled" else []
        return f"flood({', '.join(fields)})"

    def release_arguments(self, step: s.Release) -> str:
        arguments = [str(step.count)] if step.count else []
        arguments += ["newest_first=True"] if step.newest_first else []
        return ", ".join(arguments)

    def print_cancel(self, step: s.Cancel) -> None:
        self.note(f"{step.call} cancelled")
        self.do(f"target.cancel({step.call})")


PRINTER = LimitPython
