"""A script logs just what the driver saw, so it fails on a target that does the same again."""

from random import Random

import pytest
from msgspec.structs import replace

from executor.faults import CANCELLABLE, CORRECT
from promisecheck.layers.executor.rules import host
from promisecheck.layers.executor.steps import Deferred
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.rule import Violation
from promisecheck.reports.reproducers import write_reproducer
from support import TESTS, generated, open_driver, run_script, scope_of

LAYER = LAYERS["executor"]
# This rule makes a script log reports of rejections too.
ANY_VIOLATION = Violation(host.NO_STRAY_REJECTION, "", "")


def outputs(driver, programs):
    hello = driver.hello()
    for program in programs:
        finding = Finding(LAYER, program, driver.trace(program), ANY_VIOLATION)
        snippet, script = write_reproducer(finding, driver.target, hello)
        done = run_script(script, hello.language)
        yield done.returncode, f"{snippet}\n{done.stderr}\n{done.stdout}"


@pytest.mark.parametrize("target", ["reference", "node", CORRECT, CANCELLABLE], ids=str)
def test_a_script_does_what_the_driver_did(target, monkeypatch):
    monkeypatch.chdir(TESTS)
    with open_driver(target, LAYER) as driver:
        programs = generated(LAYER, scope_of(driver, LAYER), 6, moves=14)
        for status, output in outputs(driver, programs):
            assert output.endswith("The failure recurs.\n"), output
            assert status == 1


def test_a_script_puts_a_future_with_no_then_behind_a_thenable(monkeypatch):
    monkeypatch.chdir(TESTS)
    with open_driver(CANCELLABLE, LAYER) as driver:
        ((_, output),) = outputs(driver, [(Deferred("p1", foreign=True),)])
    assert output.endswith("The failure recurs.\n"), output


@pytest.mark.parametrize("target", ["reference", CORRECT], ids=str)
def test_the_script_of_a_large_program_passes_on_a_correct_target(target, monkeypatch):
    monkeypatch.chdir(TESTS)
    random = Random(0)
    with open_driver(target, LAYER) as driver:
        large = LAYER.sizes(scope_of(driver, LAYER), random)
        lone = (program[0] for program in large if len(program) == 1)
        variants = list(dict.fromkeys((replace(s, size=5),) for s in lone if hasattr(s, "size")))
        for status, output in outputs(driver, random.sample(variants, 8)):
            assert output.endswith("The failure does not recur.\n"), output
            assert status == 0
