"""Runs a program, and compares what it logs with what the check saw."""

import sys
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace  # noqa: F401 - a program makes some values with it
from typing import Any

from promisecheck.drivers.python.show import show
from promisecheck.reports.reproducers.script import begin, conclude


class Log:
    """The adapter calls `unhandled`, `handled_late` and `uncaught`."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.reports: list[str] = []
        self.watches_reports = False
        self.names: dict[int, str] = {}
        self.named: list[object] = []  # Kept alive, so that no id is used twice.
        self.depth = 0  # How many pieces of the program are on the stack.
        self.drain: Callable[[], None]
        self.target: Any

    def unhandled(self, reason: object) -> None:
        if self.watches_reports:
            self.reports.append(f"unhandled {shown(reason)}")

    def handled_late(self) -> None:
        if self.watches_reports:
            self.reports.append("handled late")

    def uncaught(self, error: BaseException) -> None:
        self.reports.append(f"uncaught {shown(error)}")


log = Log()


def note(line: str) -> None:
    log.lines.append(line)


def shown(value: object) -> str:
    return show(value, log.names)


def name(**values: object) -> None:
    for key, value in values.items():
        log.named.append(value)
        log.names.setdefault(id(value), key)


def synchronously() -> str:
    return " synchronously" if log.depth else ""


def enter(code: Callable[..., Any], *args: object) -> Any:
    """Call a piece of the program."""
    log.depth += 1
    try:
        return code(*args)
    except Exception:
        note("threw")
        raise
    finally:
        log.depth -= 1


def idle() -> None:
    depth, log.depth = log.depth, 0
    try:
        log.drain()
    except Exception as error:
        log.uncaught(error)
    log.lines += [*sorted(log.reports), "idle"]
    log.reports, log.depth = [], depth


def reproduce(
    program: Callable[[Any], None],
    finish: Callable[[], None],
    target: str,
    source: dict[str, str] | None,
    seconds: int,
    observed: list[str],
) -> None:
    log.target = begin(target, source, seconds)
    if observed[0] == "watching reports":
        log.watches_reports = True
        note(observed[0])
    try:
        with log.target.running(log) as log.drain, suppress(Exception):
            enter(program, log.target)
            finish()
    except SystemExit:
        sys.exit("The target ended the process.")
    conclude(log.lines, recurs=log.lines[: len(observed)] == observed)
