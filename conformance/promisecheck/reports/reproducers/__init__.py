"""Standalone scripts that run a counterexample against the target, with no monitor in them.

A script logs what its program observes, and fails if that is what the driver observed. As the
monitor rejected those observations, no correct target can produce them.

In a layer's folder, `printer.py` has what is the same in every language, `javascript.py` and
`python.py` have the syntax, and the preludes have the helpers that a printed program calls.
"""

from importlib import import_module
from typing import NamedTuple

from promisecheck.engine.lab import Finding
from promisecheck.model.layer import Layer
from promisecheck.model.program import Program
from promisecheck.model.target import Hello, Target
from promisecheck.reports.reproducers import words
from promisecheck.reports.reproducers.printer import Printer

STAGED_LAYERS = ("loop", "pool")
"""Their drivers export a `STAGE`, so one folder serves them all."""


class Reproducer(NamedTuple):
    snippet: str
    """The body, without the lines that only keep the log."""
    script: str


def write_reproducer(finding: Finding, target: Target, hello: Hello) -> Reproducer:
    if target.has_own_driver:  # Only its own driver can load it, whatever the language.
        return Reproducer(words.snippet(finding.program), words.account(finding))
    printer = _printer(finding.layer, finding.program, hello)
    return Reproducer(printer.snippet(), printer.script(finding.trace, finding.violation, target))


def snippet_of(layer: Layer, program: Program, target: Target, hello: Hello) -> str:
    if target.has_own_driver:
        return words.snippet(program)
    return _printer(layer, program, hello).snippet()


def _printer(layer: Layer, program: Program, hello: Hello) -> Printer:
    folder = "staged" if layer.name in STAGED_LAYERS else layer.name
    kind: type[Printer] = import_module(f"{__name__}.{folder}.{hello.language}").PRINTER
    return kind(layer, program, hello)
