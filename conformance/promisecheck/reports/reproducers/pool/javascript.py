"""Prints pool programs as JavaScript."""

from pathlib import Path

from promisecheck.reports.reproducers.staged.printers import StagedJavaScript


class PoolJavaScript(StagedJavaScript):
    prelude = Path(__file__).with_name("prelude.mjs")
    stage = "pool"
    parts = "pool, idle"


PRINTER = PoolJavaScript
