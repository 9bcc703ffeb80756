"""Prints loop programs as JavaScript."""

from pathlib import Path

from promisecheck.reports.reproducers.staged.printers import StagedJavaScript


class LoopJavaScript(StagedJavaScript):
    prelude = Path(__file__).with_name("prelude.mjs")
    stage = "loop"
    parts = "loop, idle"


PRINTER = LoopJavaScript
