"""What the printers do in every layer. Each layer's own tests run its scripts at length."""

import ast
from collections import Counter

import pytest

from promisecheck import targets
from promisecheck.engine.check import Check
from promisecheck.layers.limit.steps import Limiter, Submit, Task
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.rule import Profile, Violation
from promisecheck.model.trace import Idled
from promisecheck.reports.reproducers import write_reproducer
from support import run_script

SETTLED_AT_ONCE = "exports.limiter = () => () => ({ then: (onValue) => onValue(1) });"


def script_of(check, layer, program, trace):
    finding = Finding(layer, program, trace, Violation(layer.rules[0], "", ""))
    return write_reproducer(finding, check.target, check.hello).script


@pytest.fixture(scope="module")
def reference():
    with Check(targets.resolve("reference"), Profile.EXACT, LAYERS) as check:
        yield check


@pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)
def test_the_files_in_a_python_script_define_no_name_twice(layer, reference):
    """They share one namespace there, in which the later definition would silently win."""
    names = Counter()
    for node in ast.parse(script_of(reference, layer, layer.rules[0].example, [Idled()])).body:
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                names[node.name] += 1
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                names[name] += 1
    assert [name for name, count in names.items() if count > 1] == []


def test_a_script_runs_the_sequel_of_a_call_that_settles_at_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "limiter.cjs").write_text(SETTLED_AT_ONCE)
    sequel = Submit("p2", "limit1", Task("t2"))
    program = (Limiter("limit1", 1), Submit("p1", "limit1", Task("t1"), (sequel,)))
    layer = LAYERS["limit"]
    with Check(targets.resolve("limiter.cjs"), Profile.STANDARD, LAYERS) as check:
        script = script_of(check, layer, program, check.runners[layer.name].trace(program))
    output = run_script(script, cwd=tmp_path).stdout
    assert "p2 called" in output
    assert output.endswith("The failure recurs.\n")
