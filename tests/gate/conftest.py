import pytest

from support import TARGETS, mutant


@pytest.fixture
def library(tmp_path):
    """Writes promise.cjs into the test's directory, with the given faults."""

    def write(*faults):
        edits = (edit for fault in faults for edit in fault)
        return mutant(TARGETS / "promise.cjs", tmp_path, *edits).name

    return write
