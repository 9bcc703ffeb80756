"""Each rule catches a fault, and none is broken by a correct executor with other timing."""

from contextlib import suppress

import pytest

from executor.faults import CANCELLABLE, FAULTS, OTHER_TIMINGS, SUBTLE, Fault
from promisecheck import targets
from promisecheck.engine.check import Check
from promisecheck.engine.search import Effort
from promisecheck.layers import LAYERS, RULES
from promisecheck.model.program import all_steps
from promisecheck.model.rule import Profile
from support import generated, open_driver, scope_of

LAYER = LAYERS["executor"]


class Found(Exception):
    pass


def search_until(path, is_enough, profile=Profile.STANDARD):
    """The findings of a default run, which ends as soon as they are enough."""
    findings = {}

    def on_progress(layer, harvest):
        findings.update(harvest.findings)
        if is_enough(findings):
            raise Found

    target = targets.resolve(str(path))
    with suppress(Found), Check(target, profile, LAYERS) as check:
        check.on_progress = on_progress
        check.search(LAYER, Effort(), {})
    return findings


def violations(path, count, profile=Profile.STANDARD):
    with open_driver(path, LAYER) as driver:
        scope = scope_of(driver, LAYER, profile)
        for program, trace in driver.run_all(generated(LAYER, scope, count, moves=14)):
            yield from LAYER.judge(program, trace, scope).violations


def test_no_rule_lacks_a_fault():
    assert FAULTS.keys() == {rule.id for rule in LAYER.rules}


@pytest.mark.parametrize("rule_id", FAULTS)
def test_a_rule_catches_its_fault(rule_id, tmp_path):
    rule = RULES[rule_id]
    findings = search_until(FAULTS[rule_id].write(tmp_path), lambda f: rule in f, rule.profile)
    assert findings[rule].recurs
    assert len(all_steps(findings[rule].program)) <= 7


@pytest.mark.parametrize("name", SUBTLE)
def test_a_subtle_fault_is_caught(name, tmp_path):
    assert search_until(SUBTLE[name].write(tmp_path), bool)


@pytest.mark.parametrize("name", OTHER_TIMINGS)
def test_a_correct_executor_breaks_no_rule(name, tmp_path):
    assert not list(violations(Fault(OTHER_TIMINGS[name]).write(tmp_path), 120))


def test_a_correct_executor_with_cancellation_breaks_no_rule():
    assert not list(violations(CANCELLABLE, 120))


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
        # The yieldables of these two are Python's.
        if declared not in (actual, "deferreds", "futures")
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
