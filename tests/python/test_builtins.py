"""The built-in targets for Python's libraries, and other interpreters."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from promisecheck.adapter import Traits
from promisecheck.layers.registry import LAYERS
from support import check, command, with_release

LAYERS_OF = {
    "asyncio": "promise combinator executor loop pool limit",
    "concurrent.futures": "promise pool",
    "multiprocessing": "pool",
    "uvloop": "promise combinator executor loop pool",
    "twisted": "promise combinator executor loop pool limit",
    "tornado": "combinator executor loop limit",
    "anyio": "pool limit",
    "trio": "pool limit",
    "promise": "promise combinator",
    "aiometer": "limit",
    "aioitertools": "limit",
}
NEWEST_AND_OLDER = {
    "uvloop": ("0.24.0", "0.19.0"),
    "twisted": ("26.10.0", "22.10.0"),
    "tornado": ("6.6.2", "6.2"),
    "anyio": ("4.17.0", "3.7.1"),
    "trio": ("0.35.0", "0.22.2"),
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


def assert_has_its_layers(library, env=None):
    done = command("doctor", library, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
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
    output = assert_has_its_layers(library, with_release(f"{library}=={version}"))
    assert f"version {version}," in output


@pytest.mark.parametrize("library", NEWEST_AND_OLDER)
def test_a_missing_library_gets_the_command_that_installs_it(library, bare):
    done = command("run", library, "--python", bare, cwd=bare)
    assert done.returncode == 2
    assert f"{bare}/bin/python' -m pip install {library}," in done.stderr


def test_a_reproducer_carries_its_adapter(bare, tmp_path):
    rule = "pool.callback-error-is-isolated"
    if sys.version_info > (3, 14, 5):
        pytest.skip("later versions may have the fix")
    run = check("multiprocessing", "--rule", rule, "--programs", 1, "--python", bare)
    assert_recurs(run.counterexample(rule), bare / "bin" / "python", tmp_path)


@pytest.mark.releases
def test_a_reproducer_carries_what_its_adapter_imports(bare, tmp_path):
    rule, env = "limit.gather-records-errors", with_release("aioitertools==0.13.0")
    run = check("aioitertools", "--rule", rule, "--programs", 300, "--python", bare, env=env)
    assert run.output.startswith("aioitertools 0.13.0 on Python")
    assert_recurs(run.counterexample(rule), bare / "bin" / "python", tmp_path, env)


def assert_recurs(counterexample, python, folder, env=None):
    (folder / "script.py").write_text(counterexample["reproducer"])
    line = [python, "script.py"]
    done = subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.stdout.endswith("The failure recurs.\n"), done.stdout + done.stderr


def test_the_reference_is_lent_to_another_interpreter(bare):
    assert check("reference", "--layer", "limit", "--programs", 1, "--python", bare).status == 0


@pytest.mark.parametrize(("version", "status"), [("3.10", "fail"), ("3.13", "pass")])
def test_the_verdict_is_that_of_the_chosen_interpreter(version, status):
    from_pyenv = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
    python = from_pyenv[-1] if from_pyenv else shutil.which(f"python{version}")
    if python is None:
        pytest.skip(f"there is no Python {version}")
    rule = "pool.stop-iteration-is-delivered"
    run = check("asyncio", "--rule", rule, "--programs", 1, "--python", python)
    assert run.report["runtime"].startswith(f"Python {version}.")
    assert run.rules[rule]["status"] == status


def test_a_missing_interpreter_is_named(tmp_path):
    done = command("run", "asyncio", "--python", tmp_path)
    assert done.returncode == 2
    assert f"there is no Python at {tmp_path}" in done.stderr


def test_cov_knows_the_package():
    done = command("run", "concurrent.futures", "--layer", "promise", "--programs", 1, "--cov")
    assert f"futures{os.sep}_base.py" in done.stdout, done.stderr


def test_the_typed_traits_are_those_of_the_layers():
    typed = {name: get_args(hint) or hint for name, hint in get_type_hints(Traits).items()}
    assert typed == {name: v for layer in LAYERS.values() for name, v in layer.traits.items()}
