import json

import pytest

from promisecheck.engine import allowances, examiner, triage
from promisecheck.reports.reproducers import printer
from support import TARGETS, mutant


@pytest.fixture
def library(tmp_path):
    """Writes promise.cjs into the test's directory, with the given faults."""

    def write(*faults):
        edits = (edit for fault in faults for edit in fault)
        return mutant(TARGETS / "promise.cjs", tmp_path, *edits).name

    return write


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the waits that no setting does, and puts up with fewer hangs."""
    monkeypatch.setattr(allowances, "USUAL_SECONDS", allowances.SHORT_SECONDS)
    monkeypatch.setattr(allowances, "STEP_SECONDS", allowances.STEP_SECONDS / 5)
    monkeypatch.setattr(examiner, "MAX_HANGING_CANDIDATES", 3)
    monkeypatch.setattr(triage, "MAX_HANGS", 3)
    monkeypatch.setattr(printer, "HANG_SECONDS", 1)


@pytest.fixture
def one_seed(monkeypatch):
    """An update of a baseline tries no other."""
    monkeypatch.setattr("promisecheck.cli.updating.SEEDS", 1)


@pytest.fixture
def known_race(tmp_path):
    """Writes known.json, which knows the fault of combinator.race-of-nothing."""
    program = [{"step": "combine", "id": "p1", "combinator": "race"}]
    known = [{"rule": "combinator.race-of-nothing", "program": program}]
    path = tmp_path / "known.json"
    path.write_text(json.dumps({"format": 1, "known": known}, indent=2))
    return path
