"""Each rule catches a planted fault, with a script that fails on it and passes without it."""

from contextlib import chdir

import pytest

from group.dialects import LIKE_ASYNCIO, SOURCE, behaving, declaring, dialect, without
from group.faults import EDGE_FAULTS, FAULTS, TRAIT_RULES
from harness import assert_catches, assert_fails, assert_passes, script_for
from in_process import invoke
from layer_support import search
from promisecheck.layers.core.steps import Advance, Turns
from promisecheck.layers.group import rules as r
from promisecheck.layers.group import steps as s
from promisecheck.layers.group.layer import LAYER
from support import check, mutant

TRAITS = {trait.name: trait for trait in LAYER.traits}


def test_no_rule_lacks_a_fault():
    assert {*FAULTS, *EDGE_FAULTS, *TRAIT_RULES.values()} == {rule.id for rule in LAYER.rules}


def test_no_value_of_a_trait_lacks_a_fault():
    assert TRAIT_RULES.keys() == {(x.name, word) for x in LAYER.traits for word in x.words}


@pytest.mark.parametrize("rule", FAULTS)
def test_a_rule_catches_its_fault(rule, tmp_path):
    assert_catches(rule, SOURCE, [FAULTS[rule]], tmp_path)


@pytest.mark.parametrize("rule", EDGE_FAULTS)
def test_a_rule_catches_its_fault_where_cancels_come_once(rule, tmp_path):
    assert_catches(rule, SOURCE, [EDGE_FAULTS[rule]], tmp_path, also=dialect(LIKE_ASYNCIO))


@pytest.mark.parametrize(("name", "value"), TRAIT_RULES)
def test_a_wrong_or_missing_declaration_fails(name, value, tmp_path):
    trait, faulty, correct = TRAITS[name], tmp_path / "faulty", tmp_path / "correct"
    (other,) = set(trait.words) - {value}
    declared = {} if value == trait.default else {name: value}
    for folder, behaviour in (faulty, other), (correct, value):
        folder.mkdir()
        mutant(SOURCE, folder, behaving({name: behaviour}), declaring(declared))
    with chdir(faulty):
        script = script_for(TRAIT_RULES[name, value], SOURCE.name)
    assert_passes(script, correct)


def test_a_late_spawn_is_not_refused_by_dropping_it(tmp_path):
    edit = "(REFUSES_LATE_SPAWN and self.scope.is_cancelled)", "False"
    rule = r.LATE_SPAWN_IS_REFUSED
    assert_catches(rule.id, SOURCE, [edit], tmp_path, rule.example, dialect(LIKE_ASYNCIO))


def test_a_group_whose_children_were_cancelled_must_not_seem_to_succeed(tmp_path):
    program = r.task(r.timeout(r.group(r.child(r.WAIT)))), r.IDLE, r.TIME_PASSES
    edit = "carried += interruption.scopes", "pass"
    assert_catches(r.CANCEL_PASSES_BLOCKS.id, SOURCE, [edit], tmp_path, program)


def test_a_timeout_fires_in_the_cleanup_of_a_cancelled_task(tmp_path):
    cleanup = s.Try((r.WAIT,), None, s.Cleanup((r.timeout(r.AGAIN),)))
    program = r.cancelled(cleanup, then=(r.TIME_PASSES,))
    edits = [
        ("task.own.is_owed = True", "task.own.is_owed = task.own.is_cancelled = True"),
        ("== [self]", "== [self] and not self.task.own.is_cancelled"),
    ]
    assert_catches(r.TIMEOUT_FIRES.id, SOURCE, edits, tmp_path, program, dialect(LIKE_ASYNCIO))


def test_a_shielded_call_ends_if_its_own_task_is_cancelled(tmp_path):
    program = r.task(s.ShieldCall("w4", "t2", (r.WAIT,))), r.IDLE, s.Cancel("t2")
    edit = "lambda: work.is_done)", "lambda: work.is_done and not work.own.is_owed)"
    assert_catches(r.SHIELDED_CALL_GOES_ON.id, SOURCE, [edit], tmp_path, program)


def test_a_spawn_after_the_end_has_a_script_that_passes_where_it_is_refused(tmp_path):
    program = r.task(r.group()), r.IDLE, r.child()
    edit = "self.is_open = False", "pass"
    assert_catches(r.WAITS_FOR_CHILDREN.id, SOURCE, [edit], tmp_path, program)


def test_an_error_from_a_call_in_main_is_stray(tmp_path):
    edit = "task.own.is_owed = True", "raise KeyError"
    assert_catches(r.NO_STRAY_ERROR.id, SOURCE, [edit], tmp_path, r.CANCEL_IS_DELIVERED.example)


def test_an_error_that_ends_the_whole_run_is_stray(tmp_path):
    edit = "        action()", "        action(1)"
    program = r.task(r.WAIT), Turns(1), Advance(s.TICK)
    assert_catches(r.NO_STRAY_ERROR.id, SOURCE, [edit], tmp_path, program)


def test_a_fault_is_reported_though_its_special_rule_is_left_out(tmp_path):
    edits = FAULTS["group.scope-cancels-its-block"], without("cancel_scope", "timeout")
    found = search(mutant(SOURCE, tmp_path, *edits), "group", 300)
    assert "group.scope-cancels-its-block" not in found
    assert "group.cancel-is-delivered" in found


@pytest.mark.parametrize("rule", ["group.shields-nest", "group.falsy-error-counts"])
def test_a_whole_run_reports_a_fault_under_its_rule_alone(rule, tmp_path):
    mutant(SOURCE, tmp_path, FAULTS[rule])
    run = check(SOURCE.name, "--layer", "group", "--programs", 100, cwd=tmp_path)
    assert (run.status, run.having("fail")) == (1, {rule}), run.output
    script = run.counterexample(rule)["reproducer"]
    assert_fails(script, tmp_path)
    assert_passes(script, SOURCE.parent)


def test_an_example_guards_just_the_spawns_that_may_be_refused():
    code = invoke("explain", r.LATE_SPAWN_IS_REFUSED.id).stdout
    assert code.count("except RuntimeError") == 1
