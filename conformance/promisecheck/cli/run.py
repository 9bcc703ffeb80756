"""`promisecheck run`."""

import os
import signal
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from msgspec.structs import asdict, replace

from promisecheck.cli.output import (
    INTERRUPTED,
    Progress,
    ReportFiles,
    exit_status,
    report_options,
    runtime_options,
)
from promisecheck.engine.baseline import Baseline
from promisecheck.gate import Gate, baseline_of, target_of
from promisecheck.layers import LAYERS
from promisecheck.model.files import check_writable
from promisecheck.model.result import Report
from promisecheck.model.rule import Profile
from promisecheck.model.target import CannotCheck, Target
from promisecheck.reports import terminal
from promisecheck.settings import Settings, load_settings

SEEDS_FOR_A_BASELINE = 3


def _seed(text: str) -> int | str:
    with suppress(ValueError):
        return text if text == "random" else int(text)
    raise ValueError(f"{text!r} is neither a whole number nor 'random'.")


@click.command()
@click.argument("target", required=False)
@click.option(
    "--profile",
    type=click.Choice([profile.value for profile in Profile]),
    help="Promises/A+ alone; all but job order (the default); or ECMAScript's job order too.",
)
@click.option(
    "--layer", "layers", type=click.Choice(list(LAYERS)), multiple=True, help="Only this."
)
@click.option("--rule", "rules", metavar="ID", multiple=True, help="Only this.")
@click.option("--seed", type=_seed, metavar="N|random", help="Fixes the programs; 0 by default.")
@click.option(
    "--programs", type=click.IntRange(min=1), metavar="N", help="Random programs a layer."
)
@click.option("--seconds", type=float, metavar="S", help="Run random programs this long instead.")
@click.option("--baseline", metavar="FILE", help="Put up with the failures in this file.")
@click.option("--update-baseline", is_flag=True, help="Write the failures to that file.")
@click.option(
    "--cov",
    metavar="[PACKAGE]",
    is_flag=False,
    flag_value="",
    help="Show the lines and branches of a Python library that never ran.",
)
@runtime_options
@report_options
def run(update_baseline: bool, cov: str | None, **options: Any) -> None:
    """Check TARGET; `promisecheck targets` lists the forms.

    Exits with 0 if it conforms, 1 if a rule is broken, and 2 if it could not be checked.
    Defaults come from promisecheck.toml, or from [tool.promisecheck] in pyproject.toml.
    """
    settings = load_settings(**options)
    target = target_of(settings)
    files = ReportFiles(asdict(settings), settings.baseline, settings.target)
    with TemporaryDirectory(prefix="promisecheck-") as scratch:
        # Hypothesis keeps caches in the current directory unless it is told of another.
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
        if cov is not None:
            from promisecheck.reports import line_coverage

            target = line_coverage.measured(target, cov, Path(scratch))
        if update_baseline:
            report = _update_baseline(settings, target)
        else:
            report = _check(Gate(settings, target, baseline_of(settings)), announce=True)
        files.write([report])
        click.echo(terminal.body(report))
        if report.partial:
            raise SystemExit(INTERRUPTED)
        if report.with_status("fail") and not settings.json and not target.has_own_driver:
            click.echo("Add --json FILE to get each failure as a script that runs by itself.")
        if update_baseline:
            click.echo(terminal.harmless(f"Wrote {settings.baseline}."))
        if cov is not None:
            click.echo(terminal.harmless(f"\n{line_coverage.missed(target, Path(scratch))}"))
    raise SystemExit(exit_status([report]))


def _check(gate: Gate, *, announce: bool) -> Report:
    """The report, which is partial after Ctrl-C."""
    with gate, Progress() as progress:
        gate.check.on_progress = progress.show
        if gate.rules and announce:
            click.echo(terminal.header(gate.report()) + "\n")
        try:
            gate.search()
        except KeyboardInterrupt:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)  # Let the report be written.
        return gate.report()


def _update_baseline(settings: Settings, target: Target) -> Report:
    """Known failures steer a search to others, so go on until several seeds add none."""
    if settings.baseline is None:
        raise CannotCheck("--update-baseline needs a file to write", "Add --baseline FILE.")
    path = Path(settings.baseline)
    check_writable(path)
    baseline = Baseline.read(path) if path.exists() else Baseline()
    assert isinstance(settings.seed, int)
    for attempt in count():
        # The user's own seed comes first and last, so that the next run repeats the last one.
        offset = attempt if attempt < SEEDS_FOR_A_BASELINE and baseline.known else 0
        gate = Gate(replace(settings, seed=settings.seed + offset), target, baseline)
        report = _check(gate, announce=attempt == 0)
        if report.partial:
            return report
        before, baseline = baseline, baseline.updated(target.name, gate.search())
        if offset == 0 and baseline.known == before.known and (attempt or not baseline.known):
            break
    baseline.write(path)
    gate.baseline = baseline
    return gate.report()
