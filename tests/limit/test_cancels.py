"""Small programs with a cancel at every moment find the faults of a slot's hand-over."""

from itertools import islice
from random import Random

import pytest

from harness import assert_catches
from limit.faults import CANCELLABLE, RING
from promisecheck.layers.registry import LAYERS
from support import TARGETS, check, mutant, open_driver, scope_of

LAYER = LAYERS["limit"]
QUEUED = TARGETS / "queued_semaphore.py"
WAKES_NOBODY = "moment.\n                    pass_on()", "moment.\n                    free += 1"
# Only the handler of the call that has just ended can cancel the next one in time.
LOST_IN_A_HANDLER = (
    "free += 1\n        future.settle(work.state, work.value)",
    "heirs = [call for call, _ in waiting if not call.state][:1]\n"
    "        future.settle(work.state, work.value)\n"
    "        free += not any(call.state for call in heirs)",
)


def with_cancels(target, count):
    with open_driver(target, LAYER) as driver:
        scope = scope_of(driver, LAYER)
        runs = driver.run_all(islice(LAYER.small_programs(scope, Random(0)), count))
        return [x for run in runs for x in LAYER.with_cancels(run.program, run.trace, scope)]


def test_a_target_that_cannot_cancel_gets_no_program():
    with open_driver(RING, LAYER) as driver:
        assert not list(LAYER.small_programs(scope_of(driver, LAYER), Random(0)))


@pytest.mark.parametrize("edits", [[], [WAKES_NOBODY]], ids=["correct", "faulty"])
def test_the_least_effort_tells_a_lost_wake_up(edits, tmp_path):
    run = check(mutant(QUEUED, tmp_path, *edits), "--layer", "limit", "--programs", 1)
    assert run.having("fail") == ({"limit.cancel-keeps-slots"} if edits else set()), run.output
    assert all(run.counterexample(rule)["reproduces"] for rule in run.having("fail"))


def test_a_body_cancels_a_later_call(tmp_path):
    among = with_cancels(CANCELLABLE, 10)
    rule = "limit.cancel-keeps-slots"
    assert_catches(rule, CANCELLABLE, [LOST_IN_A_HANDLER], tmp_path, among=among)
