"""A stored program that could not run is refused, and one that a target cannot run is unchecked."""

import json

import msgspec
import pytest

from in_process import invoke
from promisecheck.engine.examiner import Examiner
from promisecheck.layers.executor import steps as executor
from promisecheck.layers.limit import steps as limit
from promisecheck.layers.loop import steps as loop
from promisecheck.layers.pool import steps as pool
from promisecheck.layers.promise import steps as promise
from promisecheck.layers.registry import LAYERS, RULES
from promisecheck.model.loading import InvalidProgram, load_program
from promisecheck.model.program import Idle, Repeat
from support import TARGETS, TESTS, mutant, open_driver, scope_of


def load(layer, *steps):
    return load_program(json.loads(msgspec.json.encode(steps)), LAYERS[layer].step_type)


@pytest.mark.parametrize(
    ("layer", "step"),
    [("promise", promise.Cancel), ("executor", executor.Cancel), ("limit", limit.Cancel)],
)
def test_a_cancel_of_what_no_step_makes_is_refused(layer, step):
    with pytest.raises(InvalidProgram, match="p9 is no value"):
        load(layer, step("p9"))


@pytest.mark.parametrize(
    ("layer", "step", "message"),
    [
        ("promise", Repeat(0, (Idle(),)), "size is 0, and must be at least 1"),
        ("promise", Repeat(-3, (Idle(),)), "size is -3"),
        ("promise", Repeat(10**12, (Idle(),)), "more than 200,000 steps"),
        ("promise", Repeat(10**12), "more than 200,000 steps"),
        ("pool", pool.Pool(10**12), "more than 200,000 steps"),
        ("limit", limit.Limiter("limit1", 0), "n is 0"),
        ("loop", loop.Many("c1", 3, keep=0), "keep is 0"),
        ("loop", loop.Later("c1", ms=-1), "ms is -1, and must be at least 0"),
    ],
)
def test_a_number_out_of_range_is_refused(layer, step, message):
    with pytest.raises(InvalidProgram, match=message):
        load(layer, step)


def with_only(export, folder):
    edit = "exports = { limiter, parallel, gather, traits }", f"exports = {{ {export} }}"
    return mutant(TARGETS / "limit.cjs", folder, edit)


def test_replay_leaves_unchecked_what_the_target_cannot_call(tmp_path):
    rule = RULES["limit.never-throws"]
    baseline = json.loads((TESTS / "stored" / "baseline-2.json").read_text())
    entry = baseline["known"][0] | {"rule": rule.id, "program": rule.example}
    (path := tmp_path / "known.json").write_bytes(
        msgspec.json.encode(baseline | {"known": [entry]})
    )
    done = invoke("replay", path, with_only("parallel", tmp_path))
    assert "the target lacks what its program calls" in done.output
    assert done.exit_code != 1


@pytest.mark.parametrize(
    ("layer", "target", "step"),
    [
        ("limit", "semaphore.cjs", limit.Batch("p1", "parallel", None, (limit.Task("t1"),))),
        ("loop", "loop.cjs", loop.Post("c1")),
        ("pool", "pool.cjs", pool.Shutdown()),
        ("executor", "executor.cjs", executor.Start("r1", via="await")),
        ("executor", "executor.cjs", executor.Instance("v1", "stop_iteration")),
        ("executor", "executor_on_asyncio.py", executor.Instance("v1", "map")),
        ("executor", "executor.cjs", executor.Nested("g1", form="coroutine")),
    ],
)
def test_a_step_that_the_target_lacks_breaks_no_rule(layer, target, step):
    with open_driver(TARGETS / target, LAYERS[layer]) as driver:
        scope = scope_of(driver, LAYERS[layer])
        assert not scope.can_run((step,))
        assert Examiner(driver, scope).replay((step,)) == []
