"""`promisecheck run --update-baseline`."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from promisecheck.cli.output import CANNOT_CHECK, say
from promisecheck.engine.baseline import Baseline
from promisecheck.engine.plan import Effort
from promisecheck.gate import Gate
from promisecheck.model.files import check_writable, locked, same_file
from promisecheck.model.result import Report
from promisecheck.model.target import CannotCheck, Target
from promisecheck.reports.results import Tried
from promisecheck.reports.summary import exit_status
from promisecheck.settings import Settings

SEEDS, MAX_ROUNDS = 3, 7


def update_baseline(settings: Settings, target: Target, search: Callable[[Gate], None]) -> Report:
    """Known failures steer a search to others, so go on until several seeds add none."""
    if settings.baseline is None:
        raise CannotCheck("--update-baseline needs a file to write", "Add --baseline FILE.")
    path = Path(settings.baseline)
    check_writable(path)
    baseline = replace(_current(path, target), records=())
    assert isinstance(settings.seed, int)
    recording = Effort(settings.seed, settings.programs)
    tried: Tried = {}
    for attempt in range(MAX_ROUNDS):
        # The user's own seed comes first and last, so that the next run repeats the last one.
        offset = attempt if attempt < SEEDS and baseline.known else 0
        seeded = replace(settings, seed=settings.seed + offset)
        search(gate := Gate(seeded, target, baseline, recording, tried))
        gate.baseline = None
        plain = gate.report()  # With no word on departures from a baseline that is to be replaced.
        is_whole = not (plain.partial or plain.errors or plain.unanswered)
        if not is_whole or exit_status([plain]) == CANNOT_CHECK:
            say(f"{path} is left as it was, as there is no whole verdict.\n")
            return plain
        records = (evidence.record for evidence in gate.check.evidence.values() if evidence.record)
        before, baseline = baseline, baseline.updated(plain, records)
        if offset == 0 and baseline.known == before.known and (attempt or not baseline.known):
            break
    else:
        cause = f"failures keep coming and going, so {path} is left as it was"
        raise CannotCheck(cause, f"The last were: {', '.join(_changed(before, baseline))}")
    try:
        gate.baseline = _write(path, baseline, gate)
    except CannotCheck as error:
        return replace(plain, errors=[error.in_full], internal_error=True)
    return gate.report()


def _write(path: Path, update: Baseline, gate: Gate) -> Baseline:
    """Into the file as it is now. The search took a while, in which others may have written."""
    with locked(path):
        old = _current(path, gate.check.target)
        new = old.merged(update, {rule.id for rule in gate.selected}, gate.settings.profile)
        new.write(path)
    removed = [entry.rule for entry in old.known if not new.entry_for(entry.rule)]
    without = f", without {', '.join(removed)}" if removed else ""
    say(f"Wrote {path}{without}.\n")
    return new


def _current(path: Path, target: Target) -> Baseline:
    baseline = Baseline.read(path) if path.exists() else Baseline()
    theirs, ours = baseline.target, target.name
    if theirs and not any(same_file(place / theirs, Path(ours)) for place in (Path(), path.parent)):
        cause = f"{path} is the baseline of {theirs}, and not of {ours}"
        raise CannotCheck(cause, 'Name another file. If they are the same, edit its "target".')
    return replace(baseline, target=theirs or ours)


def _changed(old: Baseline, new: Baseline) -> list[str]:
    rules = dict.fromkeys(entry.rule for entry in (*old.known, *new.known))
    return [rule for rule in rules if old.entry_for(rule) != new.entry_for(rule)]
