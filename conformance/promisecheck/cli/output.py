"""What the commands share: options, the verdict, exit statuses and the progress line."""

import sys
from collections.abc import Callable, Collection, Sequence
from time import monotonic
from typing import Any, TypeVar

import click

from promisecheck.engine.evidence import Evidence
from promisecheck.engine.stopping import Closing
from promisecheck.model.result import Report
from promisecheck.model.target import LOAD_SECONDS
from promisecheck.reports.files import FORMATS, ReportFiles
from promisecheck.reports.summary import conclusion, script_language
from promisecheck.reports.terminal import harmless

F = TypeVar("F", bound=Callable[..., Any])

CONFORMS, BROKEN, CANNOT_CHECK, INTERRUPTED = 0, 1, 2, 130
STATUSES = {"pass": CONFORMS, "fail": BROKEN, "unchecked": CANNOT_CHECK}
REFRESH_SECONDS = 0.1
CLEAR_LINE = "\r\x1b[K"


programs_option = click.option(
    "--programs", type=click.IntRange(min=1), metavar="N", help="Random programs a layer."
)


def report_options(command: F) -> F:
    scripts = "Write each failure's script to a file in this directory."
    command = click.option("--reproducers", metavar="DIR", help=scripts)(command)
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
    if files.scripts.written:
        click.echo(harmless("\n".join(f"Wrote {path}" for path in files.scripts.written)))
    elif not files.scripts.folder and any(
        r.with_status("fail") for r in filter(script_language, reports)
    ):
        click.echo("Add --reproducers DIR to get each failure as a script that runs by itself.")
    errors = [error for report in reports for error in report.errors]
    for error in errors + [failure.in_full for failure in unwritten]:
        click.echo(harmless(f"error: {error}"), err=True)
    return CANNOT_CHECK if unwritten else exit_status(reports)


def exit_status(reports: Sequence[Report]) -> int:
    if any(report.internal_error for report in reports):
        return CANNOT_CHECK
    return STATUSES[conclusion(reports).tone]


class Progress(Closing):
    """One line that keeps being rewritten, on a terminal only."""

    def __init__(self, evidence: Collection[Evidence]) -> None:
        self.evidence = evidence
        self.enabled = sys.stderr.isatty()
        self.due = 0.0

    def close(self) -> None:
        if self.enabled:
            click.echo(CLEAR_LINE, nl=False, err=True)

    def show(self) -> None:
        if self.enabled and monotonic() >= self.due:
            self.due = monotonic() + REFRESH_SECONDS
            programs = sum(each.programs for each in self.evidence)
            failures = sum(len(each.findings) for each in self.evidence)
            line = f"programs: {programs:,}  failures: {failures}"
            click.echo(CLEAR_LINE + line, nl=False, err=True)
