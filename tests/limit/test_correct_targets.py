"""Correct targets pass whatever their timing, and a trait that is declared wrongly fails."""

import pytest

from layer_support import judged, search
from limit.faults import CANCELLABLE, RING, SEMAPHORE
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


def run(target, programs=100):
    return check(target, "--layer", "limit", "--programs", programs)


@pytest.mark.parametrize("target", ["reference", RING, SEMAPHORE])
def test_every_rule_is_exercised_and_kept(target):
    done = run(target, 150)
    assert done.having("pass") == set(done.rules), done.output


def test_a_target_with_cancellation_keeps_its_rules():
    done = run(CANCELLABLE, 150)
    assert done.status == 0, done.output
    assert len({rule for rule in done.having("pass") if "cancel" in rule}) == 5


@pytest.mark.parametrize("timing", TIMINGS)
def test_a_slot_may_be_filled_later(timing, tmp_path):
    edit = AT_ONCE, f"const later = (code) => {TIMINGS[timing]};"
    done = run(mutant(RING, tmp_path, edit))
    assert done.status == 0, done.output


@pytest.mark.parametrize(
    ("source", "export"),
    [(RING, "parallel"), (SEMAPHORE, "parallel"), (RING, "gather"), (SEMAPHORE, "limiter")],
)
def test_one_function_and_no_traits_are_enough(source, export, tmp_path):
    done = run(mutant(source, tmp_path, (EXPORTS, f"module.exports = {{ {export} }};")))
    assert done.status == 0, done.output
    assert {"limit.never-exceeded", "limit.holds-after-failure"} <= done.having("pass")
    assert "limit.default-limit" not in done.rules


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
    faulty, rule = mutant(source, tmp_path, (old, new)), f"limit.{rule}"
    assert rule in search(faulty, "limit", 1, until=lambda found: rule in found)


def cancelling_siblings(folder, declared, *edits):
    rejection = 'future.settle("rejected", call.value)'
    cancels = rejection, f"{rejection}\n            future.on_cancel()"
    traits = '"unstarted": "started", "siblings": "continue"', f'"siblings": "{declared}"'
    return mutant(CANCELLABLE, folder, cancels, traits, *edits)


@pytest.mark.parametrize(
    ("declared", "broken"), [("continue", {"limit.siblings-as-declared"}), ("cancelled", set())]
)
def test_cancelled_siblings_have_to_be_declared_so(declared, broken, tmp_path):
    assert search(cancelling_siblings(tmp_path, declared), "limit", 60).keys() == broken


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
    assert not search(adapter, "limit", 30)


def test_order_by_turn_still_puts_earlier_turns_first(tmp_path):
    edits = ("waiters.shift()", "waiters.pop()"), ('unstarted: "started"', 'start_order: "by-turn"')
    found = search(mutant(SEMAPHORE, tmp_path, *edits), "limit", 100)
    assert found.keys() == {"limit.starts-in-order"}
