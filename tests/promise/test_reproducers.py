"""A script sees what the driver saw, in whatever program."""

import re
from functools import partial
from itertools import islice
from random import Random

import pytest

from harness import assert_fails, assert_passes
from promisecheck import targets
from promisecheck.engine.runner import Runner
from promisecheck.layers.promise.events import Probed, Ran
from promisecheck.layers.promise.rules import host
from promisecheck.layers.promise.steps import Cancel, Chain, Deferred, Handler, Resolve, Then
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.loading import InvalidProgram, load_program
from promisecheck.model.observation import Detail, Order, Outcomes
from promisecheck.model.program import Idle, Repeat, in_round, weight, written_out
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Outcome
from promisecheck.reports.reproducers.reproducer import write_reproducer
from support import TARGETS, TESTS, generated, mutant, open_driver, scope_of

ROUNDS = (
    Deferred("p1"),
    Repeat(200, (Deferred("p2"), Then("p3", "p2", Handler("h1")), Idle(), Resolve("p2", "1"))),
    Repeat(200, (Then("p4", "p1", Handler("h2", returns="3")),)),
    Resolve("p1", "2"),
)


def script_asserting(observation, driver, program, trace):
    violation = Violation(host.NEVER_CRASHES, observation, len(trace) - 1)
    finding = Finding(driver.layer, program, trace, violation)
    return write_reproducer(finding, driver.target, driver.hello()).script


def assert_scripts_agree(driver, count):
    """On the last promise to have an outcome, which most of a program leads up to."""
    layer, scope = driver.layer, scope_of(driver, driver.layer)
    shapes = list(layer.shapes(scope, Random(0)))
    Random(0).shuffle(shapes)
    small = (each for each in shapes if weight(each) < 50)
    for program in [*generated(layer, scope, count), *islice(small, count)]:
        trace = driver.trace(program)
        for name, calls in [each for each in trace[-1].outcomes.items() if each[1]][-1:]:
            seen = Outcomes(Probed.named(name), (calls[0],), (Outcome(calls[0].state, "987"),))
            assert_passes(script_asserting(seen, driver, program, trace), TESTS)


@pytest.mark.parametrize("layer", ["promise", "combinator"])
@pytest.mark.parametrize("target", ["reference", "node"])
def test_a_script_does_what_the_driver_did(target, layer):
    with open_driver(target, LAYERS[layer]) as driver:
        assert_scripts_agree(driver, 3)


@pytest.mark.parametrize("target", ["reference", "node"])
def test_a_script_tells_the_rounds_of_a_repeat_apart(target):
    early, late = (Ran.named(in_round("h1", number)) for number in (0, 137))
    three = Outcomes(Probed.named(in_round("p4", 199)), (Outcome("fulfilled", "3"),), ())
    with open_driver(target, LAYERS["promise"]) as driver:
        script = partial(
            script_asserting, driver=driver, program=ROUNDS, trace=driver.trace(ROUNDS)
        )
        assert_passes(script(three), TESTS)
        assert_passes(script(Detail(late, "argument", "1", "2")), TESTS)
        assert_fails(script(Order(early, late)), TESTS)  # It denies that very order.


def test_the_rounds_of_a_repeat_share_what_they_cancel_and_go_idle_together():
    repeat = Repeat(2, (Deferred("p2"), Idle(), Cancel("p1")))
    made = (Deferred(in_round("p2", number)) for number in range(2))
    assert written_out((repeat,)) == (*made, Idle(), Cancel("p1"), Cancel("p1"))


def test_a_stored_cancel_names_its_promise_as_it_always_has():
    data = [{"step": "deferred", "id": "p1"}, {"step": "cancel", "promise": "p1"}]
    assert load_program(data, LAYERS["promise"].step_type) == (Deferred("p1"), Cancel("p1"))
    with pytest.raises(InvalidProgram, match="no step makes it"):
        load_program(data[1:], LAYERS["promise"].step_type)


@pytest.mark.parametrize(
    ("scheduler", "links", "sleeps"),
    [("setImmediate", 5000, range(20, 40)), ("(job) => setTimeout(job, 1)", 50, range(100, 140))],
)
def test_a_script_waits_as_long_as_the_target_needs(
    scheduler, links, sleeps, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    library = mutant(TARGETS / "promise.cjs", tmp_path, ("= queueMicrotask;", f"= {scheduler};"))
    program = Deferred("p1"), Chain("p2", "p1", "handler", links), Resolve("p1", "1")
    ends = Outcomes(Probed.named("p2"), (Outcome("fulfilled", "1"),), ())
    with Runner(targets.resolve(library.name), LAYERS["promise"], patient=True) as driver:
        script = script_asserting(ends, driver, program, driver.trace(program))
    assert int(re.search(r"i < (\d+)", script)[1]) in sleeps
    assert_passes(script, tmp_path)
