"""Prints pool programs as Python."""

from pathlib import Path

from promisecheck.reports.reproducers.staged.printers import StagedPython


class PoolPython(StagedPython):
    prelude = Path(__file__).with_name("prelude.py")
    stage = "pool"


PRINTER = PoolPython
