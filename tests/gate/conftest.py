import json

import pytest

from support import TARGETS, mutant


@pytest.fixture
def library(tmp_path):
    """Writes promise.cjs into the test's directory, with the given faults."""

    def write(*faults):
        edits = (edit for fault in faults for edit in fault)
        return mutant(TARGETS / "promise.cjs", tmp_path, *edits).name

    return write


@pytest.fixture
def known_race(tmp_path):
    """Writes known.json, which knows the fault of combinator.race-of-nothing."""
    program = [{"step": "combine", "id": "p1", "combinator": "race"}]
    known = [{"rule": "combinator.race-of-nothing", "program": program}]
    path = tmp_path / "known.json"
    path.write_text(json.dumps({"format": 1, "known": known}, indent=2))
    return path
