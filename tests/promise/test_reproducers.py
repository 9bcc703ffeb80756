"""A script sees what the driver saw: it passes if it asserts that, and fails if it denies it."""

import pytest

from promisecheck.layers.promise.events import Probed
from promisecheck.layers.promise.rules import host
from promisecheck.layers.promise.steps import Deferred, Handler, Resolve, Then
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.observation import Outcomes
from promisecheck.model.program import Idle, Repeat
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Outcome
from promisecheck.reports.reproducers.reproducer import write_reproducer
from support import generated, open_driver, run_script, scope_of

ROUNDS = (
    Deferred("p1"),
    Repeat(
        200,
        (
            Deferred("p2"),
            Then("p3", "p2", Handler("h1", returns="p1")),
            Idle(),
            Resolve("p2", "1"),
        ),
    ),
    Repeat(200, (Then("p4", "p1", Handler("h2", returns="3")),)),
    Resolve("p1", "2"),
)


def status_of(observation, driver, layer, program, trace):
    violation = Violation(host.NEVER_CRASHES, observation, len(trace) - 1)
    finding = Finding(layer, program, trace, violation)
    script = write_reproducer(finding, driver.target, driver.hello()).script
    done = run_script(script)
    return done.returncode, f"{script}\n{done.stderr}"


def assert_scripts_agree(driver, layer, programs):
    """On the last promise to have an outcome, which most of a program leads up to."""
    for program in programs:
        trace = driver.trace(program)
        settled = [(name, calls) for name, calls in trace[-1].outcomes.items() if calls]
        for name, calls in settled[-1:]:
            wrong = Outcome(calls[0].state, "987")
            seen = Outcomes(Probed.named(name), (calls[0],), (wrong,))
            status, story = status_of(seen, driver, layer, program, trace)
            assert status == 0, story


def sample(driver, layer, seed, count):
    scope = scope_of(driver, layer)
    return list(generated(layer, scope, count, seed))


@pytest.mark.parametrize("layer", ["promise", "combinator"])
@pytest.mark.parametrize("target", ["reference", "node"])
def test_a_script_does_what_the_driver_did(target, layer):
    layer = LAYERS[layer]
    with open_driver(target, layer) as driver:
        assert_scripts_agree(driver, layer, generated(layer, scope_of(driver, layer), 6, target))
