"""A script logs just what the driver saw, so it fails on a target that does the same again."""

from random import Random

import pytest

from limit.faults import CANCELLABLE, RING
from promisecheck.layers.limit import rules
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.program import weight
from promisecheck.model.rule import Violation
from promisecheck.reports.reproducers import write_reproducer
from support import TESTS, generated, open_driver, run_script, scope_of

LAYER = LAYERS["limit"]
# This rule makes a script log reports of rejections too.
ANY_VIOLATION = Violation(rules.NO_STRAY_REJECTION, "", "")


@pytest.mark.parametrize("target", ["reference", RING, CANCELLABLE, "npm:tiny-async-pool"])
def test_a_script_does_what_the_driver_did(target, monkeypatch):
    monkeypatch.chdir(TESTS)
    with open_driver(target, LAYER) as driver:
        scope, hello = scope_of(driver, LAYER), driver.hello()
        floods = [program for program in LAYER.sizes(scope, Random(0)) if weight(program) < 100]
        for program in [*generated(LAYER, scope, 5), *Random(0).sample(floods, 3)]:
            finding = Finding(LAYER, program, driver.trace(program), ANY_VIOLATION)
            snippet, script = write_reproducer(finding, driver.target, hello)
            done = run_script(script, hello.language)
            assert done.stdout.endswith("The failure recurs.\n"), (
                snippet + done.stdout + done.stderr
            )
            assert done.returncode == 1
