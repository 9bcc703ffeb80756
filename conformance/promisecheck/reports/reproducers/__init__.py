"""Standalone scripts that run a counterexample against the target, with no monitor in them.

A script logs what its program observes, and fails if that is what the driver observed. As the
monitor rejected those observations, no correct target can produce them.
"""

from typing import NamedTuple

from promisecheck.engine.lab import Finding
from promisecheck.model.target import Hello, Target
from promisecheck.reports.reproducers.printer import Printer
from promisecheck.reports.reproducers.promise.javascript import PromiseJavaScript
from promisecheck.reports.reproducers.promise.python import PromisePython

PRINTERS: dict[tuple[str, str], type[Printer]] = {
    (layer, printer.language): printer
    for printer in (PromiseJavaScript, PromisePython)
    for layer in printer.layers
}


class Reproducer(NamedTuple):
    snippet: str
    """The body, without the lines that only keep the log."""
    script: str


def write_reproducer(finding: Finding, target: Target, hello: Hello) -> Reproducer:
    printer = PRINTERS[finding.layer.name, hello.language](finding.program, hello.features)
    return Reproducer(printer.snippet(), printer.script(finding.trace, finding.violation, target))
