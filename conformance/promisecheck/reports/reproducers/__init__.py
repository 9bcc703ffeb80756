"""Standalone scripts that run a counterexample against the target, with no monitor in them.

A script logs what its program observes, and fails if that is what the driver observed. As the
monitor rejected those observations, no correct target can produce them.
"""

from importlib import import_module
from typing import NamedTuple

from promisecheck.engine.lab import Finding
from promisecheck.model.layer import Layer
from promisecheck.model.program import Program
from promisecheck.model.target import Hello, Target
from promisecheck.reports.reproducers import words
from promisecheck.reports.reproducers.printer import Printer


class Reproducer(NamedTuple):
    snippet: str
    """The body, without the lines that only keep the log."""
    script: str


def write_reproducer(finding: Finding, target: Target, hello: Hello) -> Reproducer:
    if target.has_own_driver:  # Only its own driver can load it, whatever the language.
        return Reproducer(words.snippet(finding.program), words.account(finding))
    module = import_module(f"{__name__}.{finding.layer.name}.{hello.language}")
    printer: Printer = module.PRINTER(finding.program, hello)
    return Reproducer(printer.snippet(), printer.script(finding.trace, finding.violation, target))


def snippet_of(layer: Layer, program: Program, target: Target, hello: Hello) -> str:
    if target.has_own_driver:
        return words.snippet(program)
    module = import_module(f"{__name__}.{layer.name}.{hello.language}")
    printer: Printer = module.PRINTER(program, hello)
    return printer.snippet()
