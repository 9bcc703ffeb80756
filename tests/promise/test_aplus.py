"""The rules of Promises/A+ ask for what its text does, and `standard` asks for the rest."""

from random import Random

import pytest

from layer_support import open_check, search_until
from promise.counterexamples import PROGRAMS
from promise.faults import FAULTS, THEN_THROW, before, instead
from promise.searching import thinned
from promisecheck.layers.promise.rules import aplus
from promisecheck.layers.promise.steps import Answer, Deferred, Handler, Resolve, Then, Thenable
from promisecheck.layers.registry import LAYERS, RULES
from promisecheck.model.program import Idle
from promisecheck.model.rule import Profile
from support import TARGETS, generated, mutant, open_driver, scope_of

CORRECT = TARGETS / "promise.cjs"
LAYER = LAYERS["promise"]
SECOND_SETTLE_THROWS = FAULTS["promise.second-settle-returns"]
ANSWER_AFTER_THROW = (
    *(Thenable("t1", throws="1"), Thenable("t2"), Deferred("p1")),
    *(Then("p2", "p1", Handler("h1", returns="t1")), Resolve("p1", "2")),
    *(Idle(), Answer("t1", "resolve", "t2")),
)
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


def broken_rules(driver, programs, scope):
    judgements = (LAYER.judge(run.program, run.trace, scope) for run in driver.run_all(programs))
    return {
        found.rule
        for each in judgements
        for found in each.violations
        if scope.profile.includes(found.rule.profile)
    }


@pytest.mark.parametrize("reading", READINGS)
def test_a_faithful_reading_fails_only_beyond_aplus(reading, tmp_path):
    rule, edits = READINGS[reading]
    target = mutant(CORRECT, tmp_path, *edits)
    with open_driver(target, LAYER) as driver:
        strict, lenient = (
            scope_of(driver, LAYER, each) for each in (Profile.STANDARD, Profile.APLUS)
        )
        own = [PROGRAMS.get(rule, RULES[rule].example), ANSWER_AFTER_THROW]
        own += generated(LAYER, strict, 300)
        beyond = broken_rules(driver, own, strict)
        assert RULES[rule] in beyond
        assert all(each.profile is not Profile.APLUS for each in beyond)
        defined = [*LAYER.examples(lenient)[::4], *filter(aplus.defines, own)]
        assert not broken_rules(driver, defined, lenient)


def test_the_profile_runs_only_programs_that_aplus_defines():
    with open_driver("node", LAYER) as driver:
        scope = scope_of(driver, LAYER, Profile.APLUS)
    programs = [*LAYER.examples(scope), *generated(LAYER, scope, 500)]
    assert all(map(aplus.defines, [*programs, *LAYER.shapes(scope, Random(0))]))
    assert {rule.example for rule in LAYER.rules if scope.allows(rule)} <= set(programs)


@pytest.mark.parametrize("layer", ["promise", "executor", "limit"])
def test_a_python_adapter_that_can_raise_only_exceptions_is_given_no_other(layer, tmp_path):
    adapter = tmp_path / "adapter.py"
    adapter.write_text("from promisecheck.targets.adapters.reference import *\ndel exception_for\n")
    with open_check(adapter, "standard", thinned(LAYERS[layer])) as check:
        assert not search_until(bool, check, check.layers[layer], programs=100)
