"""The monitor alone, on traces that are written out here."""

import pytest

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor import rules
from promisecheck.layers.executor.steps import Cancel, Deferred, Many, Start, Yield, yielding
from promisecheck.layers.registry import LAYERS
from promisecheck.model.loading import load_program
from promisecheck.model.rule import Profile
from promisecheck.model.scope import Scope
from promisecheck.model.target import CannotCheck
from promisecheck.model.trace import Hung, Idled

LAYER = LAYERS["executor"]
SCOPE = Scope(Profile.STANDARD, frozenset({"co"}), frozenset())


@pytest.mark.parametrize(
    ("step", "right", "wrong"),
    [
        (Many("r1", "sequence", 3), "[0, 1, 2]", "[0, 2, 1]"),
        (Many("r1", "sequence", 40, rejecting=True), "[0..39]", "[0..38, [39]]"),
        (Many("r1", "list", 40), "[[0..39]]", "[[0..38, undefined]]"),
        (Many("r1", "list", 40, rejecting=True), "[39]", "[[[0..39]]]"),
        (Many("r1", "dict", 2), "[{z: 0, a: 1}]", "[{a: 1, z: 0}]"),
        (Many("r1", "nest", 5), "[5]", "[4]"),
        (Many("r1", "list", 40), "true", "false"),  # As an older driver says it.
    ],
)
def test_the_results_of_many_are_judged(step, right, wrong):
    good, bad = (
        LAYER.judge((step,), [e.Settled("r1", "fulfilled", value), Idled()], SCOPE)
        for value in (right, wrong)
    )
    (violation,) = bad.violations
    assert (good.violations, good.exercised) == ([], {violation.rule})
    assert violation.observation.words()[1] == f"r1 fulfilled with {wrong}"


@pytest.mark.parametrize(
    ("program", "blamed"),
    [
        ((Start("r1"),), [rules.NEVER_CRASHES]),
        ((Deferred("p1"), yielding("p1"), Cancel("p1")), [rules.CANCELLED_YIELD_RESUMES]),
        ((Many("r1", "sequence", 9, "thunk"),), [rules.MANY_THUNKS]),
        ((Many("r1", "sequence", 9, "plain"),), []),
        ((Yield("1"),), []),
    ],
)
def test_a_hang_is_blamed_on_what_the_program_is_about(program, blamed):
    assert [each.rule for each in LAYER.judge(program, [Hung()], SCOPE).violations] == blamed


def test_a_trace_that_speaks_of_an_unknown_body_is_the_drivers_fault():
    with pytest.raises(CannotCheck, match="r2"):
        LAYER.judge((Start("r1"),), [e.Yielded("r2", "1")], SCOPE)


def test_a_stored_cancel_step_loads():
    stored = [{"step": "deferred", "id": "p1"}, {"step": "cancel", "of": "p1"}]
    assert load_program(stored, LAYER.step_type) == (Deferred("p1"), Cancel("p1"))


def test_another_run_is_no_result_of_many():
    trace = [e.Settled("r1", "fulfilled", "[0]"), e.Settled("r2", "fulfilled", "1"), Idled()]
    assert not LAYER.judge((Many("r1", "sequence", 1), Start("r2")), trace, SCOPE).violations
