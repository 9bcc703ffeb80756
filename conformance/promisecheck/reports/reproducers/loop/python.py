"""Prints loop programs as Python."""

from pathlib import Path

from promisecheck.reports.reproducers.staged.printers import StagedPython


class LoopPython(StagedPython):
    prelude = Path(__file__).with_name("prelude.py")
    stage = "loop"


PRINTER = LoopPython
