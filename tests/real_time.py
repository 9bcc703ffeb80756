"""What the tests of the loop and the pool share."""

from unittest.mock import patch

import harness
from layer_support import open_check
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.reports.explanation import example_of
from promisecheck.reports.reproducers.layers import real_time
from promisecheck.reports.reproducers.reproducer import write_reproducer
from support import open_driver, scope_of

# A script for something that never happens waits to the end. It counts rounds and not seconds, so
# even this lets a correct target take its turn some twenty times.
assert_catches = patch.object(real_time, "PATIENCE_MS", 500)(harness.assert_catches)


def script_after(tamper, target, layer, program):
    """The script for a failure that `tamper` has put in the trace of a correct target."""
    layer = LAYERS[layer]
    with open_driver(target, layer) as driver:
        trace = tamper(driver.trace(program))
        (violation,) = layer.judge(program, trace, scope_of(driver, layer)).violations
        finding = Finding(layer, program, trace, violation)
        return write_reproducer(finding, driver.target, driver.hello()).script


def examples_in(layer):
    """What `explain` shows by rule id, when asked for Python and for JavaScript."""
    layer = LAYERS[layer]
    with open_check("reference", "exact", layer) as reference:
        return [
            {rule.id: example_of(rule, reference, [], language) for rule in layer.rules}
            for language in ("python", "javascript")
        ]
