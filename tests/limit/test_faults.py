"""Each rule catches a fault of its own, and a default run catches faults that hide well."""

from pathlib import Path

import pytest

from layer_support import RECURS, assert_script_ends, judged, search
from limit.faults import CANCELLABLE, FAULTS, SUBTLE
from promisecheck.layers.limit.rules import NEVER_THROWS
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import all_steps
from promisecheck.reports.reproducers import write_reproducer
from support import check, mutant, open_driver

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
    findings = search(faulty, "limit", PROGRAMS.get(rule, 1))
    assert findings[rule].recurs
    assert len(all_steps(findings[rule].program)) <= 8
    assert len(findings) <= 2
    with open_driver(faulty, LAYERS["limit"]) as driver:
        hello = driver.hello()
    script = write_reproducer(findings[rule], driver.target, hello).script
    assert_script_ends(script, RECURS, hello.language, Path.cwd())


def test_an_error_is_not_taken_for_the_refusal_of_a_cancelled_future(tmp_path):
    edit = "work.value)\n        pump()", "work.value)\n        pump()\n        waiting[0]"
    faulty = mutant(CANCELLABLE, tmp_path, edit)
    (judgement,) = judged(faulty, "limit", NEVER_THROWS.example)
    assert judgement.breach_of(NEVER_THROWS)


@pytest.mark.releases
@pytest.mark.parametrize("fault", SUBTLE)
def test_a_default_run_catches_a_subtle_fault(fault, tmp_path):
    source, edits = SUBTLE[fault]
    assert check(mutant(source, tmp_path, *edits), "--layer", "limit").status == 1
