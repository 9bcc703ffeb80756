"""Correct targets pass whatever their timing, and a trait that is declared wrongly fails."""

import pytest

from layer_support import judged
from limit.faults import CANCELLABLE, CANCELS_SIBLINGS, RING, SEMAPHORE
from limit.judging import sample
from promisecheck.layers.limit.steps import Flood, Release
from promisecheck.model.program import Idle
from support import check, mutant

AT_ONCE = "const later = (code) => code();"
TIMINGS = {
    "three jobs": "Promise.resolve().then().then().then(code)",
    "immediate": "setImmediate(code)",
    "timer": "setTimeout(code, 7)",
}
EXPORTS = "module.exports = { limiter, parallel, gather, traits };"


def test_a_run_passes_every_rule():
    done = check(RING, "--layer", "limit", "--programs", 50)
    assert done.having("pass") == set(done.rules), done.output


@pytest.mark.parametrize("target", ["reference", SEMAPHORE, CANCELLABLE])
def test_every_rule_is_exercised_and_kept(target):
    found = sample(target, 150)
    assert not found.broken
    assert found.exercised >= found.allowed
    assert ("cancel-keeps-slots" in found.allowed) == (target == CANCELLABLE)


@pytest.mark.parametrize("timing", TIMINGS)
def test_a_slot_may_be_filled_later(timing, tmp_path):
    edit = AT_ONCE, f"const later = (code) => {TIMINGS[timing]};"
    assert not sample(mutant(RING, tmp_path, edit)).broken


@pytest.mark.parametrize(
    ("source", "export"),
    [(RING, "parallel"), (SEMAPHORE, "parallel"), (RING, "gather"), (SEMAPHORE, "limiter")],
)
def test_one_function_and_no_traits_are_enough(source, export, tmp_path):
    found = sample(mutant(source, tmp_path, (EXPORTS, f"module.exports = {{ {export} }};")))
    assert not found.broken
    assert {"never-exceeded", "holds-after-failure"} <= found.exercised
    assert "default-limit" not in found.allowed


@pytest.mark.parametrize(
    ("source", "old", "new", "rule"),
    [
        (RING, "default_limit: 5", "default_limit: 4", "default-limit"),
        (RING, "default_limit: 5", "default_limit: 50", "default-limit"),
        (RING, '"dropped"', '"started"', "unstarted-as-declared"),
        (SEMAPHORE, '"started"', '"dropped"', "unstarted-as-declared"),
        (CANCELLABLE, '"continue"', '"cancelled"', "siblings-as-declared"),
        (
            CANCELLABLE,
            '"continue"',
            '"continue", "gather_results": "bare"',
            "results-in-input-order",
        ),
    ],
)
def test_a_wrong_trait_fails(source, old, new, rule, tmp_path):
    assert rule in sample(mutant(source, tmp_path, (old, new)), 20).broken


def cancelling_siblings(folder, declared, *edits):
    traits = '"unstarted": "started", "siblings": "continue"', f'"siblings": "{declared}"'
    return mutant(CANCELLABLE, folder, CANCELS_SIBLINGS, traits, *edits)


@pytest.mark.parametrize(
    ("declared", "broken"), [("continue", {"siblings-as-declared"}), ("cancelled", set())]
)
def test_cancelled_siblings_have_to_be_declared_so(declared, broken, tmp_path):
    assert sample(cancelling_siblings(tmp_path, declared)).broken == broken


def test_a_cancelled_sibling_in_a_flood_may_refuse_to_be_settled(tmp_path):
    resolve = 'partial(future.settle, "fulfilled")'
    refuses = resolve, 'lambda value: 1 / 0 if future.state else future.settle("fulfilled", value)'
    program = Flood("p1", "parallel", 2, 4, last_differs=True), Idle(), Release("p1")
    (judgement,) = judged(cancelling_siblings(tmp_path, "cancelled", refuses), "limit", program)
    assert not judgement.violations


def test_gather_may_give_bare_results_in_javascript_too(tmp_path):
    record = 'status === "fulfilled" ? { isError: false, value } : { isError: true, error: reason }'
    bare = record, 'status === "fulfilled" ? value : reason'
    adapter = mutant(SEMAPHORE, tmp_path, bare, ('unstarted: "started"', 'gather_results: "bare"'))
    assert not sample(adapter).broken


def test_order_by_turn_still_puts_earlier_turns_first(tmp_path):
    edits = ("waiters.shift()", "waiters.pop()"), ('unstarted: "started"', 'start_order: "by-turn"')
    assert sample(mutant(SEMAPHORE, tmp_path, *edits)).broken == {"starts-in-order"}
