"""Correct targets pass, and a rule is exercised only by a trace that could have broken it."""

import pytest

from group.dialects import DIALECTS, LIKE_ASYNCIO, SOURCE, dialect
from layer_support import judged, open_check, search_until
from promisecheck.layers.group import rules as r
from promisecheck.layers.group import steps as s
from promisecheck.layers.group.layer import LAYER
from support import mutant


def assert_passes_every_rule(target):
    with open_check(target, "standard", LAYER) as check:
        assert not search_until(lambda found: False, check, LAYER, programs=400)
        verdicts = [check.verdict(rule) for rule in LAYER.rules if check.applies(rule)]
    assert [each.rule.id for each in verdicts if each.status != "pass"] == []


def test_the_reference_passes_every_rule():
    assert_passes_every_rule("reference")


@pytest.mark.parametrize("name", DIALECTS)
def test_a_correct_target_passes_every_rule_of_its_dialect(name, tmp_path):
    assert_passes_every_rule(mutant(SOURCE, tmp_path, *dialect(DIALECTS[name])))


def test_each_example_exercises_its_rule(tmp_path):
    left = set(LAYER.rules)
    for name in "default", "every departure", "like asyncio":
        target = mutant(SOURCE, tmp_path, *dialect(DIALECTS[name]))
        judgements = judged(target, "group", *(rule.example for rule in LAYER.rules))
        left -= {
            x
            for x, judgement in zip(LAYER.rules, judgements, strict=True)
            if x in judgement.exercised
        }
    assert [rule.id for rule in left] == []


_SWALLOW = s.Try((r.WAIT,), "cancels")
NEAR_MISSES = {
    # The children have ended before the body does.
    r.WAITS_FOR_CHILDREN: (r.task(r.group(r.child(), r.WAIT)), r.IDLE, s.Set("e1")),
    # The group is not yet sure to have seen the failure.
    r.LATE_SPAWN_IS_REFUSED: (
        r.task(r.group(r.child(r.FAIL), s.Try((r.WAIT,), None, s.Cleanup((r.child(name="t3"),))))),
    ),
    # It is the group that is cancelled, which need not be quick enough.
    r.CANCELLED_TASK_IS_DROPPED: (r.task(r.group(r.child(), r.FAIL)),),
    # The wait might as well have returned.
    r.CANCEL_IS_DELIVERED: r.CANCEL_WINS.example,
    # The second request allows a second cancel.
    r.CANCEL_COMES_ONCE: (*r.cancelled(_SWALLOW, r.AGAIN), s.Cancel("t1"), r.IDLE, s.Cancel("t1")),
    # After a native cancel, another rule would take the blame.
    r.CANCEL_REACHES_CHILDREN: r.NATIVE_CANCEL_IS_HARMLESS.example,
    # Past its deadline, a timeout may raise.
    r.CANCELLED_TIMEOUT_IS_QUIET: (
        r.task(r.timeout(s.Shield("s1", (r.WAIT,)), r.CHECKPOINT)),
        r.IDLE,
        s.CancelBlock("d1", "timeout"),
        r.TIME_PASSES,
        s.Set("e1"),
    ),
    # Nothing is cancelled.
    r.SHIELD_HOLDS: (r.task(s.Shield("s1", (r.CHECKPOINT,))),),
    # The group is no longer open.
    r.FINISHED_TASK_IS_FREED: (r.task(r.group(s.Churn("g1", 8))), s.Collect()),
}


def test_a_trace_that_could_not_have_broken_a_rule_does_not_exercise_it(tmp_path):
    target = mutant(SOURCE, tmp_path, *dialect(LIKE_ASYNCIO))
    judgements = judged(target, "group", *NEAR_MISSES.values())
    for rule, judgement in zip(NEAR_MISSES, judgements, strict=True):
        assert not judgement.violations, rule.id
        assert rule not in judgement.exercised, rule.id


@pytest.mark.parametrize("name", ["default", "like asyncio"])
def test_what_is_left_free_raises_no_alarm(name, tmp_path):
    call = s.ShieldCall("w4", "t2", (r.WAIT,))
    cleanup = s.Try((r.WAIT,), None, s.Cleanup((r.AGAIN,)))
    programs = [
        # No shield can hold back the cancel of the task that a call waits for.
        (r.task(s.Shield("s1", (call,))), r.IDLE, s.Cancel("t2")),
        # A request that comes while a timeout's cancel is on its way out may wait for its turn.
        (r.task(r.timeout(r.group(cleanup))), r.TIME_PASSES, r.IDLE, s.Set("e2"), s.Cancel("t1")),
    ]
    target = mutant(
        SOURCE, tmp_path, *dialect(DIALECTS[name] | {"woken_then_cancelled": "returns"})
    )
    assert not any(each.violations for each in judged(target, "group", *programs))


def test_a_native_cancel_may_win_over_a_wake_up_that_beats_the_librarys_own(tmp_path):
    edit = (
        "if cancel_wins or not is_due():",
        "if cancel_wins or task.native.is_owed or not is_due():",
    )
    program = *r.WAKE_UP_WINS.example, s.Cancel("t1", native=True)
    [judgement] = judged(mutant(SOURCE, tmp_path, edit), "group", program)
    assert not judgement.violations
