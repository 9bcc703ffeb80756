"""Each rule catches a fault of its own, and a default run catches faults that hide well."""

import pytest

from limit.faults import FAULTS, SUBTLE
from promisecheck.layers import LAYERS
from support import check, mutant, run_script

# For most faults a rule's example is enough.
PROGRAMS = {
    "limit.no-idle-slot": 30,
    "limit.never-throws": 30,
    "limit.no-stray-rejection-when-full": 30,
    "limit.cancel-spares-others": 100,
}


def test_every_rule_has_a_fault():
    assert list(FAULTS) == [rule.id for rule in LAYERS["limit"].rules]


@pytest.mark.parametrize("rule", FAULTS)
def test_a_rule_catches_its_fault(rule, tmp_path):
    source, edits = FAULTS[rule]
    faulty = mutant(source, tmp_path, *edits)
    run = check(faulty, "--layer", "limit", "--programs", PROGRAMS.get(rule, 1))
    counterexample = run.counterexample(rule)
    assert counterexample["recurs"]
    assert counterexample["steps"] <= 8
    assert len(run.having("fail")) <= 2
    assert run_script(counterexample["reproducer"], run.report["language"]).returncode == 1


@pytest.mark.releases
@pytest.mark.parametrize("fault", SUBTLE)
def test_a_default_run_catches_a_subtle_fault(fault, tmp_path):
    source, edits = SUBTLE[fault]
    assert check(mutant(source, tmp_path, *edits), "--layer", "limit").status == 1
