"""A dialect passes when it is declared, and neither side of a wrong declaration does."""

from contextlib import closing
from itertools import chain

import pytest

from harness import assert_catches, assert_fails, script_for
from promise.counterexamples import PROGRAMS
from promise.dialect_faults import (
    DIALECT_FAULTS,
    EXCEPTIONS,
    FUTURE,
    IN_PLACE,
    INLINE,
    NESTED,
)
from promise.searching import having, results
from promisecheck.layers.registry import LAYERS, RULES
from promisecheck.model.program import weight
from promisecheck.model.rule import Profile
from support import TARGETS, generated, mutant, open_driver, scope_of

DIALECT = TARGETS / "dialect.py"
DIALECTS = {
    "Promises/A+": {},
    "synchronous handlers": NESTED,
    "a trampoline": {**INLINE, **EXCEPTIONS, "adoption": "own"},
    "no change of mind": {"second_settle": "raises-if-different", "all_failure": "after-all"},
    "adoption from handlers": {"adoption": "own-from-handler", "all_settled_entries": "bare"},
    "no adoption": {"adoption": "none", "empty_any": "pending"},
    "queued futures": {**FUTURE, **EXCEPTIONS, "second_settle": "raises"},
    "losers cancelled in a job": {**FUTURE, "any_losers": "cancelled"},
    "inline futures": {**FUTURE, **NESTED},
    "chains in place": {**IN_PLACE, "any_losers": "cancelled"},
}
# What a target does but does not declare, and the rule that it then breaks.
UNDECLARED = [
    ({"second_settle": "raises"}, "promise.second-settle-returns"),
    ({"second_settle": "raises-if-different"}, "promise.second-settle-returns"),
    (INLINE, "promise.handlers-never-synchronous"),
    ({"adoption": "own"}, "promise.thenable-fulfils"),
    ({"adoption": "own-from-handler"}, "promise.resolve-adopts"),
    ({"adoption": "none"}, "promise.adopts-promise"),
    (EXCEPTIONS, "promise.any-reason-rejects"),
    ({"inputs": "promises"}, "combinator.never-crashes"),
    ({"all_failure": "after-all"}, "combinator.all-rejects"),
    ({"all_settled_entries": "bare"}, "combinator.all-settled-in-input-order"),
    ({"empty_any": "pending"}, "combinator.any-of-nothing"),
    ({"any_losers": "cancelled"}, "combinator.promise-rules-hold"),
]


def settings(declared, behaviour):
    return "behaviour = {}\ntraits = {}", f"behaviour = {behaviour}\ntraits = {declared}"


def target(folder, declared, behaviour):
    return mutant(DIALECT, folder, settings(declared, behaviour))


def breaks(path, rule=None, profile=Profile.STANDARD):
    """That rule or any, in the programs that a search starts with."""
    layer = LAYERS[RULES[rule].layer if rule else "promise"]
    with open_driver(path, layer) as driver:
        scope = scope_of(driver, layer, profile)
        small = (program for program in layer.examples(scope) if weight(program) < 20)
        with closing(driver.run_all(chain(small, generated(layer, scope, 300)))) as runs:
            judgements = (layer.judge(each.program, each.trace, scope) for each in runs)
            broken = (found.rule.id for each in judgements for found in each.violations)
            return any(rule in (None, each) for each in broken)


def test_every_value_of_every_trait_is_in_a_dialect():
    used = {pair for dialect in DIALECTS.values() for pair in dialect.items()}
    traits = LAYERS["combinator"].traits
    assert used == {(trait.name, word) for trait in traits for word in trait.words[1:]}


@pytest.mark.parametrize("name", DIALECTS)
def test_a_declared_dialect_passes(name, tmp_path):
    traits = DIALECTS[name]
    found = results(target(tmp_path, traits, traits), name=name)
    assert not having("fail", found)
    # Given only exceptions as reasons, the target refuses a bare BaseException, as it may.
    refused = {"combinator.base-exception-passes"} if "reasons" in traits else set()
    for rule in having("unchecked", found) - refused:
        assert found[rule].reason.startswith("the target has no"), rule
    # A rule that a trait replaces is left out, and so are those of other dialects.
    if traits.get("dispatch") == "inline":
        assert "promise.handlers-run-inline" in having("pass", found)
        assert "promise.handlers-never-synchronous" not in found
    assert ("promise.second-settle-raises" in found) == (traits.get("second_settle") == "raises")
    if traits.get("chaining") == "none":
        assert found["promise.return-fulfils"].reason == "the target has no then method"
        assert not any("then" in RULES[rule].needs for rule in having("pass", found))


@pytest.mark.parametrize("rule", DIALECT_FAULTS)
def test_the_rule_catches_its_fault(rule, tmp_path):
    declared, behaviour, edits = DIALECT_FAULTS[rule]
    lapse = f"behaviour = {declared}\n", f"behaviour = {behaviour}\n"
    also = [settings(declared, declared)]
    assert_catches(rule, DIALECT, [lapse, *edits], tmp_path, PROGRAMS.get(rule), also)


@pytest.mark.parametrize(("behaviour", "rule"), UNDECLARED, ids=str)
def test_an_undeclared_dialect_fails(behaviour, rule, tmp_path):
    assert breaks(target(tmp_path, {}, behaviour), rule)


@pytest.mark.parametrize(
    ("declared", "behaviour"),
    [
        ({"second_settle": "raises"}, {"second_settle": "raises-if-different"}),
        ({"second_settle": "raises-if-different"}, {}),
        (INLINE, NESTED),
        ({**FUTURE, **INLINE}, {**FUTURE, **NESTED}),
        ({**FUTURE, **NESTED}, {**FUTURE, **INLINE}),
        ({"adoption": "own"}, {"adoption": "own-from-handler"}),
        ({"adoption": "own-from-handler"}, {"adoption": "own"}),
        ({"adoption": "own-from-handler"}, {"adoption": "none"}),
        ({"adoption": "none"}, {"adoption": "own-from-handler"}),
    ],
    ids=str,
)
def test_a_neighbouring_value_fails(declared, behaviour, tmp_path):
    assert breaks(target(tmp_path, declared, behaviour))


@pytest.mark.parametrize(
    ("traits", "rule"),
    [(traits, rule) for traits, rule in UNDECLARED if RULES[rule].profile == "aplus"],
    ids=str,
)
def test_no_trait_earns_a_pass_under_aplus(traits, rule, tmp_path):
    assert breaks(target(tmp_path, traits, traits), rule, Profile.APLUS)


@pytest.mark.parametrize(
    ("traits", "rule"),
    [
        ({"second_settle": "raises"}, "promise.second-settle-raises"),
        ({"chaining": "in-place"}, "promise.chains-in-place"),
    ],
    ids=str,
)
def test_traits_hold_in_javascript_too(traits, rule, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adapter = tmp_path / "adapter.cjs"
    adapter.write_text(f"module.exports = {{ Promise, traits: {traits} }};")
    assert_fails(script_for(rule, adapter.name), tmp_path)
