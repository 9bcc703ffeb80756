"""The rules of Promises/A+ ask for what its text does, and `standard` asks for the rest."""

from random import Random

import pytest

from layer_support import search
from promise.faults import FAULTS, THEN_THROW, before, instead
from promise.searching import having, results
from promisecheck.layers.promise.rules import aplus
from promisecheck.layers.registry import LAYERS, RULES
from promisecheck.model.rule import Profile
from support import TARGETS, check, generated, mutant, open_driver, scope_of

CORRECT = TARGETS / "promise.cjs"
LAYER = LAYERS["promise"]
SECOND_SETTLE_THROWS = FAULTS["promise.second-settle-returns"]
# Each takes a freedom that the text leaves, and that this rule of `standard` does not.
READINGS = {
    "an answer after a throw is followed": (
        "promise.ignored-then-not-called",
        [
            *instead(THEN_THROW, 'if (!answered) settle(promise, "rejected", error);'),
            *before("  promise.state = state;", 'if (promise.state !== "pending") return;'),
        ],
    ),
    "a second settle throws, as declared": (
        "promise.second-settle-raises",
        [
            *SECOND_SETTLE_THROWS,
            *instead(
                "module.exports = Own;",
                'module.exports = { Promise: Own, traits: { second_settle: "raises" } };',
            ),
        ],
    ),
    **{
        rule: (rule, FAULTS[rule])
        for rule in (
            "promise.second-settle-returns",
            "promise.zero-keeps-sign",
            "promise.any-reason-rejects",
            "promise.reason-not-unwrapped",
            "promise.no-uncaught-error",
            "promise.aplus-rules-hold",
        )
    },
}


@pytest.mark.parametrize("reading", READINGS)
def test_a_faithful_reading_fails_only_beyond_aplus(reading, tmp_path):
    rule, edits = READINGS[reading]
    target = mutant(CORRECT, tmp_path, *edits)
    strict = search(target, "promise", until=lambda found: rule in found)
    assert rule in strict
    assert all(RULES[each].profile is not Profile.APLUS for each in strict)
    assert not having("fail", results(target, "aplus", programs=200))


def test_the_profile_runs_only_programs_that_aplus_defines():
    with open_driver("node", LAYER) as driver:
        scope = scope_of(driver, LAYER, Profile.APLUS)
    programs = [*LAYER.examples(scope), *generated(LAYER, scope, 500)]
    assert all(map(aplus.defines, [*programs, *LAYER.sizes(scope, Random(0))]))
    assert {rule.example for rule in LAYER.rules if scope.allows(rule)} <= set(programs)


@pytest.mark.parametrize("layer", ["promise", "executor", "limit"])
def test_a_python_adapter_that_can_raise_only_exceptions_is_given_no_other(layer, tmp_path):
    adapter = tmp_path / "adapter.py"
    adapter.write_text("from promisecheck.targets.adapters.reference import *\ndel exception_for\n")
    run = check(adapter, "--layer", layer, "--programs", 100)
    assert run.status == 0, run.output
