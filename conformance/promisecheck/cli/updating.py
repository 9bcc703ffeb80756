"""`promisecheck run --update-baseline`."""

from collections.abc import Callable
from pathlib import Path

import click
from msgspec.structs import replace

from promisecheck.cli.output import CANNOT_CHECK, exit_status
from promisecheck.engine.baseline import Baseline
from promisecheck.gate import Gate
from promisecheck.model.files import check_writable
from promisecheck.model.result import Report
from promisecheck.model.target import CannotCheck, Target
from promisecheck.reports.terminal import harmless
from promisecheck.settings import Settings

SEEDS, MAX_ROUNDS = 3, 7


def update_baseline(settings: Settings, target: Target, run: Callable[[Gate], Report]) -> Report:
    """Known failures steer a search to others, so go on until several seeds add none."""
    if settings.baseline is None:
        raise CannotCheck("--update-baseline needs a file to write", "Add --baseline FILE.")
    path = Path(settings.baseline)
    check_writable(path)
    original = baseline = Baseline.read(path) if path.exists() else Baseline()
    assert isinstance(settings.seed, int)
    for attempt in range(MAX_ROUNDS):
        # The user's own seed comes first and last, so that the next run repeats the last one.
        offset = attempt if attempt < SEEDS and baseline.known else 0
        gate = Gate(replace(settings, seed=settings.seed + offset), target, baseline)
        report = run(gate)
        gate.baseline = None
        plain = gate.report()  # With no word on departures from a baseline that is to be replaced.
        if report.partial or report.errors or exit_status([plain]) == CANNOT_CHECK:
            click.echo(harmless(f"{path} is left as it was, as there is no whole verdict.\n"))
            return plain
        before, baseline = baseline, baseline.updated(target.name, gate.search(), original)
        if offset == 0 and baseline.known == before.known and (attempt or not baseline.known):
            break
    else:
        cause = f"failures keep coming and going, so {path} is left as it was"
        raise CannotCheck(cause, f"The last were: {', '.join(_changed(before, baseline))}")
    baseline.write(path)
    removed = [entry.rule for entry in original.known if not baseline.entry_for(entry.rule)]
    without = f", without {', '.join(removed)}" if removed else ""
    click.echo(harmless(f"Wrote {path}{without}.\n"))
    gate.baseline = baseline
    return gate.report()


def _changed(old: Baseline, new: Baseline) -> list[str]:
    rules = dict.fromkeys(entry.rule for entry in (*old.known, *new.known))
    return [rule for rule in rules if old.entry_for(rule) != new.entry_for(rule)]
