"""What the tests of the layers share, above all of those on real schedulers."""

import runpy
from contextlib import suppress

from promisecheck import targets
from promisecheck.engine.check import Check, Known
from promisecheck.engine.plan import Effort
from promisecheck.engine.runner import Runner
from promisecheck.layers.registry import LAYERS
from promisecheck.model.rule import Profile
from support import TESTS, scope_of


class Enough(BaseException):
    """Not an Exception, which a check would take for an error in the layer."""


def open_check(target, profile, *layers, **runtime):
    """The first layer's child is the one that says hello, which spares the start of another."""
    ours = {layer.name: layer for layer in layers}
    return Check(targets.resolve(str(target), **runtime), Profile(profile), ours | LAYERS | ours)


def search_until(enough, check, layer, programs=None, seed=0):
    """Searches a layer in this process, until `enough` holds of its findings by rule id."""

    def found():
        return {rule.id: each for rule, each in check.evidence[layer.name].findings.items()}

    def on_progress(*_):
        if enough(found()):
            raise Enough

    check.on_progress = on_progress
    with suppress(Enough):
        check.search(layer, Effort(seed, programs), Known())
    assert not check.evidence[layer.name].error
    return found()


def search(target, layer, programs=None, profile=Profile.STANDARD, until=lambda found: False):
    with open_check(target, profile, LAYERS[layer]) as check:
        return search_until(until, check, LAYERS[layer], programs)


def judged(target, layer, *programs):
    """The judgement of each program, with such patience that a busy machine does not change it."""
    layer = LAYERS[layer]
    with Runner(targets.resolve(str(target)), layer, patient=True) as driver:
        scope = scope_of(driver, layer, Profile.STANDARD)
        return [layer.judge(program, driver.trace(program), scope) for program in programs]


def fault_tables(layer):
    """Each fault as the suffix of the file to edit, the rule and the edit."""
    tables = runpy.run_path(str(TESTS / layer / "faults.py"))
    suffixes = {".py": tables["FAULTS"], ".cjs": tables["JAVASCRIPT_FAULTS"]}
    return [(suffix, *fault) for suffix, table in suffixes.items() for fault in table.items()]
