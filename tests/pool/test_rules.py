"""Correct pools pass every rule, and each rule catches a faulty one."""

import resource

import pytest

from layer_support import (
    assert_rule_catches,
    assert_scripts_reach_the_end,
    fault_tables,
    judged,
    search,
)
from promisecheck.layers.pool.rules import STARTS_IN_ORDER
from promisecheck.layers.pool.steps import Many, Release, Submit
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import Idle
from support import TARGETS, check, command, mutant

FAULTS = fault_tables("pool")
BY_TURN = "pool = Pool", 'pool, traits = Pool, {"start_order": "by-turn"}'
RULE_IDS = {rule.id for rule in LAYERS["pool"].rules}


def test_the_reference_passes_every_rule():
    run = check("reference", "--layer", "pool", "--programs", 150)
    assert run.having("pass") == {rule for rule in RULE_IDS if "cancel" not in rule}, run.output


@pytest.mark.parametrize("target", ["node", TARGETS / "pool.py", TARGETS / "pool.cjs"], ids=str)
def test_a_correct_pool_passes(target):
    run = check(target, "--layer", "pool", "--programs", 150)
    assert run.having("pass") == set(run.rules), run.output
    assert len(run.rules) >= 8


def test_no_rule_lacks_a_fault():
    assert {rule for suffix, rule, _ in FAULTS if suffix == ".py"} == RULE_IDS


@pytest.mark.parametrize(("suffix", "rule", "edit"), FAULTS, ids=[r + s for s, r, _ in FAULTS])
def test_a_rule_catches_its_fault(suffix, rule, edit, tmp_path):
    correct = TARGETS / f"pool{suffix}"
    assert_rule_catches(rule, mutant(correct, tmp_path, edit), correct)


@pytest.mark.parametrize(
    ("size", "rule"), [(3, "pool.never-exceeded"), (5, "pool.bound-is-reached")]
)
def test_libuvs_size_cannot_be_declared_wrongly(size, rule, tmp_path):
    adapter = tmp_path / "libuv.cjs"
    pool = 'exports.pool = () => ({ write: require("fs").write });'
    adapter.write_text(f"{pool} exports.traits = {{ pool_size: {size} }};")
    assert search(adapter, "pool", 20).keys() == {rule}


def test_an_order_by_turn_still_binds_across_turns(tmp_path):
    edit = "self.backlog.popleft()", "self.backlog.pop()"
    found = search(mutant(TARGETS / "pool.py", tmp_path, edit, BY_TURN), "pool", 40)
    assert found.keys() == {"pool.starts-in-order"}


def test_an_order_by_turn_is_exercised_only_across_turns(tmp_path):
    adapter = mutant(TARGETS / "pool.py", tmp_path, BY_TURN)
    two_turns = Many("t1", 5), Idle(), Submit("t2"), Idle(), Release("t1", 0)
    within, across = judged(adapter, "pool", STARTS_IN_ORDER.example, two_turns)
    assert STARTS_IN_ORDER in across.exercised - within.exercised


def test_a_pool_that_cannot_be_made_is_reported_as_throwing(tmp_path):
    adapter = mutant(TARGETS / "pool.py", tmp_path, ("= size, deque()", "= size / 0, deque()"))
    (judgement,) = judged(adapter, "pool", (Submit("t1"),))
    assert judgement.violations[0].observed.startswith("it threw ZeroDivisionError")


def test_gates_are_used_again():
    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (700, 700))

    done = command("run", "node", "--layer", "pool", preexec_fn=limit_descriptors)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("target", ["reference", "node"])
def test_scripts_run_on_a_built_in_target(target):
    assert_scripts_reach_the_end(target, "pool")
