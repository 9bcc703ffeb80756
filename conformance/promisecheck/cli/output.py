"""What the commands share: options, the verdict, exit statuses and the progress line."""

import sys
from collections.abc import Callable, Collection, Sequence
from time import monotonic
from typing import Any, Self, TypeVar

import click

from promisecheck.engine.evidence import Evidence
from promisecheck.model.result import Report
from promisecheck.model.target import LOAD_SECONDS
from promisecheck.reports.files import FORMATS, ReportFiles
from promisecheck.reports.summary import conclusion
from promisecheck.reports.terminal import harmless

F = TypeVar("F", bound=Callable[..., Any])

CONFORMS, BROKEN, CANNOT_CHECK, INTERRUPTED = 0, 1, 2, 130
STATUSES = {"pass": CONFORMS, "fail": BROKEN, "unchecked": CANNOT_CHECK}
REFRESH_SECONDS = 0.1
CLEAR_LINE = "\r\x1b[K"


def report_options(command: F) -> F:
    for name, kind in reversed(FORMATS.items()):
        command = click.option(f"--{name}", metavar="FILE", help=kind.purpose)(command)
    return command


def runtime_options(command: F) -> F:
    python = click.option("--python", metavar="PATH", help="The interpreter for a Python target.")
    engines = click.Choice(["node", "deno", "bun"])
    engine = click.option("--engine", type=engines, help="The JavaScript engine.")
    load = click.option(
        "--load-seconds",
        type=click.FloatRange(min=1),
        metavar="S",
        help=f"How long the target may take to load or warm up; {LOAD_SECONDS:g} by default.",
    )
    return engine(python(load(command)))


def present(reports: Sequence[Report], files: ReportFiles, text: Callable[[Report], str]) -> int:
    """Write the files and show each report's text, whichever of them fails. Gives the status."""
    unwritten = files.write(reports)
    click.echo("\n\n".join(map(text, reports)))
    errors = [error for report in reports for error in report.errors]
    for error in errors + [failure.in_full for failure in unwritten]:
        click.echo(harmless(f"error: {error}"), err=True)
    return CANNOT_CHECK if unwritten else exit_status(reports)


def exit_status(reports: Sequence[Report]) -> int:
    if any(report.internal_error for report in reports):
        return CANNOT_CHECK
    return STATUSES[conclusion(reports).tone]


class Progress:
    """One line that keeps being rewritten, on a terminal only."""

    def __init__(self, evidence: Collection[Evidence]) -> None:
        self.evidence = evidence
        self.enabled = sys.stderr.isatty()
        self.due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.enabled:
            click.echo(CLEAR_LINE, nl=False, err=True)

    def show(self, *_: object) -> None:
        if self.enabled and monotonic() >= self.due:
            self.due = monotonic() + REFRESH_SECONDS
            programs = sum(evidence.programs for evidence in self.evidence)
            failures = sum(len(evidence.findings) for evidence in self.evidence)
            line = f"programs: {programs:,}  failures: {failures}"
            click.echo(CLEAR_LINE + line, nl=False, err=True)
