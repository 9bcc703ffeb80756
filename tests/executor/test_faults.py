"""Each rule catches a fault, and none is broken by a correct executor with other timing."""

import pytest

from executor.faults import CANCELLABLE, FAULTS, OTHER_TIMINGS, SUBTLE, Fault
from layer_support import judged, search
from promisecheck.layers.executor.rules import host
from promisecheck.layers.executor.steps import Cancel, Deferred, Resolve, Start
from promisecheck.layers.registry import LAYERS, RULES
from promisecheck.model.program import all_steps
from promisecheck.model.rule import Profile
from support import generated, open_driver, scope_of

LAYER = LAYERS["executor"]


def violations(path, count, profile=Profile.STANDARD):
    with open_driver(path, LAYER) as driver:
        scope = scope_of(driver, LAYER, profile)
        for program, trace, *_ in driver.run_all(generated(LAYER, scope, count, moves=14)):
            yield from LAYER.judge(program, trace, scope).violations


def test_no_rule_lacks_a_fault():
    assert FAULTS.keys() == {rule.id for rule in LAYER.rules}


@pytest.mark.parametrize("rule_id", FAULTS)
def test_a_rule_catches_its_fault(rule_id, tmp_path):
    faulty, profile = FAULTS[rule_id].write(tmp_path), RULES[rule_id].profile
    finding = search(faulty, "executor", profile=profile, until=lambda f: rule_id in f)[rule_id]
    assert finding.recurs
    assert len(all_steps(finding.program)) <= 7


@pytest.mark.parametrize("name", SUBTLE)
def test_a_subtle_fault_is_caught(name, tmp_path):
    assert search(SUBTLE[name].write(tmp_path), "executor", until=bool)


@pytest.mark.parametrize("name", OTHER_TIMINGS)
def test_a_correct_executor_breaks_no_rule(name, tmp_path):
    assert not list(violations(Fault(OTHER_TIMINGS[name]).write(tmp_path), 120))


def test_a_correct_executor_with_cancellation_breaks_no_rule():
    assert not list(violations(CANCELLABLE, 120))


def test_a_run_may_wait_for_what_it_returned_while_a_run_is_cancelled(tmp_path):
    adapter = tmp_path / "adapter.py"
    adapter.write_text(
        "from promisecheck.targets.adapters.reference import *\ncancel = lambda promise: None\n"
    )
    program = Deferred("p1"), Start("r1", returns="p1"), Start("r2"), Cancel("r2")
    (judgement,) = judged(adapter, "executor", program)
    assert judgement.exercised == {host.CANCELLED_RUN_ENDS_QUIETLY}


def test_a_run_must_adopt_what_it_returned_while_a_run_is_cancelled(tmp_path):
    faulty = Fault((("finish(result.set_result, stop.value)", "pass"),), CANCELLABLE)
    adopting = Deferred("p1"), Start("r1", returns="p1"), Resolve("p1", "1")
    program = *adopting, Start("r2", throws="error1"), Cancel("r2")
    (judgement,) = judged(faulty.write(tmp_path), "executor", program)
    assert judgement.breach_of(host.CANCELLED_RUN_ENDS_QUIETLY)


def test_a_future_with_no_then_can_stand_behind_a_thenable():
    (judgement,) = judged(CANCELLABLE, "executor", (Deferred("p1", foreign=True),))
    assert not judgement.violations


def test_an_executor_with_the_yieldables_of_await_can_be_exact(tmp_path):
    path = Fault(OTHER_TIMINGS["with await's yieldables"]).write(tmp_path)
    assert not list(violations(path, 120, Profile.EXACT))


@pytest.mark.parametrize(
    ("name", "actual", "declared"),
    [
        (name, actual, declared)
        for name, actual in [
            ("as it is", "co"),
            ("with await's yieldables", "await"),
            ("with promises only", "promises"),
        ]
        for declared in LAYER.traits["yieldables"]
        # The yieldables of these three are Python's.
        if declared not in (actual, "deferreds", "only-deferreds", "futures")
    ],
)
def test_declaring_other_yieldables_fails(name, actual, declared, tmp_path):
    path = Fault(OTHER_TIMINGS[name]).write(tmp_path)
    with path.open("a") as file:
        file.write(f'exports.traits = {{ yieldables: "{declared}" }};\n')
    assert any(violations(path, 100))


def test_declaring_a_queued_start_fails_for_one_that_is_at_once(tmp_path):
    edit = "traits = {", 'traits = {"coroutine_start": "queued", '
    found = next(violations(Fault((edit,), CANCELLABLE).write(tmp_path), 1))
    assert found.rule.id == "executor.starts-at-once"
