"""What the commands share: options, report files, exit statuses and the progress line."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any, Self, TypeVar

import click

from promisecheck.engine.harvest import Harvest
from promisecheck.model.files import check_writable, write_atomically
from promisecheck.model.result import Report
from promisecheck.model.target import CannotCheck
from promisecheck.reports.stored import as_json
from promisecheck.reports.summary import conclusion
from promisecheck.reports.terminal import harmless

F = TypeVar("F", bound=Callable[..., Any])

CONFORMS, BROKEN, CANNOT_CHECK, INTERRUPTED = 0, 1, 2, 130
STATUSES = {"pass": CONFORMS, "fail": BROKEN, "unchecked": CANNOT_CHECK}
REFRESH_SECONDS = 0.1
CLEAR_LINE = "\r\x1b[K"
FORMATS = {
    "json": "Write the report, with a script for each failure.",
    "junit": "Write JUnit XML.",
    "html": "Write a page with a matrix of the rules, in which each failure opens.",
    "markdown": "Write a summary for a CI job.",
}


def report_options(command: F) -> F:
    for name, purpose in reversed(FORMATS.items()):
        command = click.option(f"--{name}", metavar="FILE", help=purpose)(command)
    return command


def runtime_options(command: F) -> F:
    python = click.option("--python", metavar="PATH", help="The interpreter for a Python target.")
    engines = click.Choice(["node", "deno", "bun"])
    return click.option("--engine", type=engines, help="The JavaScript engine.")(python(command))


class ReportFiles:
    """The files that options name, refused at once if they cannot be written."""

    def __init__(self, options: Mapping[str, Any], *protected: str | None) -> None:
        self.paths = {name: Path(options[name]) for name in FORMATS if options.get(name)}
        taken = {Path(path).resolve() for path in protected if path}
        for name, path in self.paths.items():
            check_writable(path)
            if path.resolve() in taken:
                raise CannotCheck(f"--{name} would overwrite {path}, which this run also uses")
            taken.add(path.resolve())

    def write(self, reports: Sequence[Report]) -> None:
        for name, path in self.paths.items():
            write_atomically(path, _render(name, reports))


def _render(name: str, reports: Sequence[Report]) -> bytes:
    if name == "junit":
        from promisecheck.reports.junit import as_junit

        return as_junit(reports)
    if name == "html":
        from promisecheck.reports.html import as_html

        return as_html(reports)
    if name == "markdown":
        from promisecheck.reports.markdown import as_markdown

        return as_markdown(reports)
    if len(reports) > 1:
        raise CannotCheck("--json holds one target under one profile, and these runs have several")
    return as_json(reports[0])


def echo_errors(reports: Sequence[Report]) -> None:
    for report in reports:
        for error in report.errors:
            click.echo(harmless(f"error: {error}"), err=True)


def exit_status(reports: Sequence[Report]) -> int:
    return STATUSES[conclusion(reports).tone]


class Progress:
    """One line that keeps being rewritten, on a terminal only."""

    def __init__(self, harvests: Collection[Harvest]) -> None:
        self.harvests = harvests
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
            programs = sum(harvest.programs for harvest in self.harvests)
            failures = sum(len(harvest.findings) for harvest in self.harvests)
            line = f"programs: {programs:,}  failures: {failures}"
            click.echo(CLEAR_LINE + line, nl=False, err=True)
