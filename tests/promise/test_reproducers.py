"""A script logs just what the driver saw, so it fails on a target that does the same again."""

from random import Random

import pytest

from promisecheck.layers.promise.rules import host
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.program import weight
from promisecheck.model.rule import Violation
from promisecheck.reports.reproducers import write_reproducer
from support import TESTS, generated, open_driver, run_script, scope_of

TARGETS = ["reference", "node", "npm:bluebird", "npm:zousan", "npm:synctasks", "npm:pinkie"]
# This rule makes a script log reports of rejections too.
ANY_VIOLATION = Violation(host.UNHANDLED_IS_REPORTED, "", "")


def assert_scripts_agree(driver, layer, programs):
    hello = driver.hello()
    for program in programs:
        finding = Finding(layer, program, driver.trace(program), ANY_VIOLATION)
        snippet, script = write_reproducer(finding, driver.target, hello)
        done = run_script(script, hello.language)
        assert done.stdout.endswith("The failure recurs.\n"), (snippet, done.stdout, done.stderr)
        assert done.returncode == 1


@pytest.mark.parametrize("layer", ["promise", "combinator"])
@pytest.mark.parametrize("target", TARGETS)
def test_a_script_does_what_the_driver_did(target, layer, monkeypatch):
    monkeypatch.chdir(TESTS)
    layer = LAYERS[layer]
    with open_driver(target, layer) as driver:
        assert_scripts_agree(driver, layer, generated(layer, scope_of(driver, layer), 6, target))


@pytest.mark.parametrize("layer", ["promise", "combinator"])
@pytest.mark.parametrize("target", ["reference", "node"])
def test_a_script_does_what_the_driver_did_at_size(target, layer):
    layer, random = LAYERS[layer], Random(0)
    with open_driver(target, layer) as driver:
        programs = [p for p in layer.sizes(scope_of(driver, layer), random) if weight(p) < 300]
        assert_scripts_agree(driver, layer, random.sample(programs, 10))
