"""The built-in targets for Python's libraries, and other interpreters."""

import ast
import os
import sys
import venv
from typing import get_args, get_type_hints

import pytest

from harness import assert_fails, assert_passes, script_for
from in_process import hello_of, invoke, try_examples
from programs import PATH, need, python_of
from promisecheck.adapter import Traits
from promisecheck.layers.promise import steps
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.observation import NoEnd
from promisecheck.model.rule import Violation
from promisecheck.model.target import Source
from promisecheck.model.trace import Crashed
from promisecheck.reports.reproducers.adapters import source_of
from promisecheck.reports.reproducers.reproducer import write_reproducer
from promisecheck.targets import BUILTINS, resolve
from support import check, command, open_driver, scope_of, with_release

LAYERS_OF = {
    "asyncio": "promise combinator executor loop pool limit group sync",
    "concurrent.futures": "promise pool",
    "multiprocessing": "pool",
    "uvloop": "promise combinator executor loop pool group sync",
    "twisted": "promise combinator executor loop pool limit",
    "tornado": "combinator executor loop limit sync",
    "anyio": "pool limit group sync",
    "anyio-trio": "group sync",
    "trio": "pool limit group sync",
    "quattro": "group",
    "aiotools": "group",
    "promise": "promise combinator",
    "aiometer": "limit",
    "aioitertools": "limit",
}
NEWEST_AND_OLDER = {
    "uvloop": ("0.24.0", "0.19.0"),
    "twisted": ("26.10.0", "22.10.0"),
    "tornado": ("6.6.2", "6.2"),
    "anyio": ("4.17.0", "3.7.1"),
    "anyio-trio": ("4.17.0",),
    "trio": ("0.35.0", "0.22.2"),
    "quattro": ("26.1.0",),
    "aiotools": ("2.2.4", "2.1.0"),
    "promise": ("2.3",),  # The one before needs a Python older than 3.10.
    "aiometer": ("1.0.0", "0.4.0"),
    "aioitertools": ("0.13.0", "0.11.0"),
}


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """A virtual environment with nothing in it."""
    folder = tmp_path_factory.mktemp("bare é")
    venv.create(folder, symlinks=True)
    return folder


def release_of(library, version):
    if library == "anyio-trio":
        return with_release(f"anyio=={version}", f"trio=={NEWEST_AND_OLDER['trio'][0]}")
    return with_release(f"{library}=={version}")


def assert_has_its_layers(library, env=None):
    done = invoke("doctor", library, env=env)
    assert done.exit_code == 0, done.stdout + done.stderr
    found = {line.split(":")[0] for line in done.stdout.splitlines() if line.endswith(": found")}
    assert found == set(LAYERS_OF[library].split())
    return done.stdout


@pytest.mark.parametrize("library", sorted(LAYERS_OF.keys() - NEWEST_AND_OLDER.keys()))
def test_the_standard_library_has_just_its_own_layers(library):
    assert_has_its_layers(library)


@pytest.mark.releases
@pytest.mark.parametrize(
    ("library", "version"), [(name, v) for name, both in NEWEST_AND_OLDER.items() for v in both]
)
def test_a_release_has_just_its_own_layers(library, version):
    output = assert_has_its_layers(library, release_of(library, version))
    assert f"version {version}," in output


@pytest.mark.parametrize("library", NEWEST_AND_OLDER)
def test_a_missing_library_gets_the_command_that_installs_it(library, bare):
    done = invoke("run", library, "--python", bare, cwd=bare)
    assert done.exit_code == 2
    assert f"{bare}/bin/python' -m pip install {BUILTINS[library].package}," in done.stderr


@pytest.mark.parametrize("name", LAYERS_OF)
def test_each_definition_of_an_adapter_can_be_quoted(name):
    definitions = source_of(resolve(name), Source()).definitions
    assert ast.parse("\n".join(definitions.values())).body


def test_a_script_needs_no_promisecheck(bare):
    if sys.version_info > (3, 14, 5):
        pytest.skip("later versions may have the fix")
    assert script_for("pool.callback-error-is-isolated", "multiprocessing", python=str(bare))


@pytest.mark.releases
def test_a_script_quotes_what_its_adapter_imports(bare):
    rule, env = "limit.gather-records-errors", with_release("aioitertools==0.13.0")
    run = check("aioitertools", "--rule", rule, "--programs", 300, "--python", bare, env=env)
    assert run.output.startswith("aioitertools 0.13.0 on Python")
    assert_fails(run.counterexample(rule)["reproducer"], bare, env)


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.releases] * (n in NEWEST_AND_OLDER)) for n in BUILTINS],
)
def test_a_script_runs_in_each_layer_of_a_built_in_target(name, monkeypatch, tmp_path):
    if name in NEWEST_AND_OLDER:
        release = release_of(name, NEWEST_AND_OLDER[name][0])
        monkeypatch.setenv("PYTHONPATH", release["PYTHONPATH"])
    elif name in ("deno", "bun"):
        need(name)
        monkeypatch.setenv("PATH", PATH)
    hello = hello_of(name)
    layers = [layer for layer in LAYERS.values() if layer.needs_one_of & hello.features]
    assert layers
    for layer in layers:
        with open_driver(name, layer) as driver:
            program = next(iter(layer.examples(scope_of(driver, layer))))
            # For a crash, a script runs the whole program and asserts nothing.
            violation = Violation(layer.rules[0], NoEnd(Crashed("ended")), 0)
            finding = Finding(layer, program, driver.trace(program), violation)
            assert_passes(write_reproducer(finding, driver.target, driver.hello()).script, tmp_path)


@pytest.mark.parametrize("name", ["reference", "node"])
def test_any_step_may_stand_in_a_thenable(name):
    body = (steps.Deferred("p2"), steps.Answer("t1", "resolve", "p2"))
    with open_driver(name, LAYERS["promise"]) as driver:
        trace = driver.trace((steps.Thenable("t1", body), steps.Resolved("p1", "t1")))
    assert trace[-1].outcomes == {"p1": [], "p2": []}


def test_the_reference_is_lent_to_another_interpreter(bare):
    exercised, broken = try_examples("reference", "limit", python=str(bare))
    assert exercised
    assert not broken


@pytest.mark.parametrize(("version", "status"), [("3.10", "fail"), ("3.13", "pass")])
def test_the_verdict_is_that_of_the_chosen_interpreter(version, status):
    rule = "pool.stop-iteration-is-delivered"
    run = check("asyncio", "--rule", rule, "--programs", 1, "--python", python_of(version))
    assert run.report["runtime"].startswith(f"Python {version}.")
    assert run.rules[rule]["status"] == status


def test_a_missing_interpreter_is_named(tmp_path):
    done = invoke("run", "asyncio", "--python", tmp_path)
    assert done.exit_code == 2
    assert f"there is no Python at {tmp_path}" in done.stderr


def test_cov_knows_the_package():
    done = command("run", "concurrent.futures", "--layer", "promise", "--programs", 1, "--cov")
    assert f"futures{os.sep}_base.py" in done.stdout, done.stderr


def test_the_typed_traits_are_those_of_the_layers():
    typed = {name: set(get_args(hint)) or hint for name, hint in get_type_hints(Traits).items()}
    declared = {}
    for trait in (trait for layer in LAYERS.values() for trait in layer.traits):
        declared[trait.name] = trait.number or {*declared.get(trait.name, ()), *trait.words}
    assert typed == declared
