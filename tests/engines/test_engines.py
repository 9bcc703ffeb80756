"""Deno and Bun, as targets and as the engines under a library."""

import os
import re

import pytest

from programs import ENGINES, PATH, go_without, need
from promisecheck import targets
from promisecheck.engine.runner import Runner
from promisecheck.layers.promise.rules import host
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.rule import Violation
from promisecheck.reports.reproducers import write_reproducer
from support import TESTS, check, command, generated, run_as_it_says, scope_of

QUICK = ("--layer", "promise", "--programs", 20)


@pytest.fixture(autouse=True)
def engines_on_path(monkeypatch):
    monkeypatch.setenv("PATH", PATH)


@pytest.fixture(params=["deno", "bun"])
def engine(request):
    need(request.param)
    return request.param


def test_deno_keeps_every_rule():
    need("deno")
    run = check("deno", "--profile", "exact", "--programs", 300)
    assert run.status == 0, run.output
    assert re.match(r"deno on Deno 2\.\d+\.\d+,", run.output)
    assert not {id for id in run.having("unchecked") if id.startswith(("promise", "combinator"))}


@pytest.mark.releases
def test_bun_has_three_bugs_that_node_does_not(tmp_path):
    need("bun")
    run = check("bun", "--profile", "exact")
    assert run.output.startswith("bun on Bun 1.5.0,")
    bugs = {
        "combinator.finally-takes-three-jobs",
        "executor.await-job-count",  # Await skips a job for a thenable that gives a promise.
        "promise.late-handling-is-reported",  # https://github.com/oven-sh/bun/pull/41877
    }
    assert run.having("fail") == bugs
    for rule in bugs:
        script = run.counterexample(rule)["reproducer"]
        assert run_as_it_says(script, tmp_path).stdout.endswith("The failure recurs.\n")
        assert run_as_it_says(script, tmp_path, "node").returncode == 0


def test_an_engine_lacks_the_loop_and_the_pool(engine):
    with Runner(targets.resolve(engine), LAYERS["promise"]) as driver:
        features = driver.hello().features
    assert {"deferred", "nativeAwait"} <= features
    assert not features & {"loop", "pool"}


@pytest.mark.parametrize(
    "library",
    [
        *(pytest.param(name, marks=pytest.mark.releases) for name in ("npm:bluebird", "npm:lie")),
        "targets/promise.cjs",
    ],
)
def test_a_library_breaks_the_same_rules_as_on_node(engine, library):
    run = check(library, "--engine", engine, *QUICK)
    assert run.report["runtime"].startswith(engine.title())
    # How deep a recursive library gets depends on the engine's stack.
    differing = run.having("fail") ^ check(library, *QUICK).having("fail")
    assert differing <= {"promise.long-chains-settle", "promise.deep-thenables-settle"}


@pytest.mark.parametrize("target", [None, "npm:bluebird", "npm:zousan"])
def test_a_script_does_what_the_driver_did(engine, target, tmp_path, monkeypatch):
    monkeypatch.chdir(TESTS)
    layer = LAYERS["combinator"]
    with Runner(targets.resolve(target or engine, engine), layer) as driver:
        for program in generated(layer, scope_of(driver, layer), 3):
            violation = Violation(host.NEVER_CRASHES, "", "")
            finding = Finding(layer, program, driver.trace(program), violation)
            done = run_as_it_says(
                write_reproducer(finding, driver.target, driver.hello()).script, tmp_path
            )
            assert done.stdout.endswith("The failure recurs.\n"), done.stdout + done.stderr


def test_a_package_that_can_only_be_imported_is_found(engine, tmp_path):
    package = tmp_path / "node_modules" / "modern"
    package.mkdir(parents=True)
    (package / "package.json").write_text('{"type": "module", "exports": {"import": "./i.js"}}')
    (package / "i.js").write_text("export default class extends Promise {}")
    assert check("npm:modern", "--engine", engine, *QUICK, cwd=tmp_path).having("pass")


def test_a_missing_package_is_not_installed(engine, tmp_path):
    done = command("run", "npm:lie", "--engine", engine, cwd=tmp_path)
    assert done.returncode == 2
    assert "npm install lie" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("engine", ["deno", "bun"])
def test_a_missing_engine_comes_with_the_command_that_installs_it(engine, tmp_path):
    done = command("run", engine, cwd=tmp_path, env=os.environ | {"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert f"npm install --save-dev {engine}" in done.stderr


def test_an_engine_is_found_among_the_projects_packages(engine, tmp_path):
    (tmp_path / "node_modules" / ".bin").mkdir(parents=True)
    (tmp_path / "node_modules" / ".bin" / engine).symlink_to(need(engine))
    run = check(
        engine,
        "--rule",
        "promise.settles-once",
        "--programs",
        1,
        cwd=tmp_path,
        env=os.environ | {"PATH": str(tmp_path)},
    )
    assert run.status == 0


def test_deno_is_found_behind_the_launcher_in_its_package(tmp_path, monkeypatch):
    launcher = ENGINES.parent / "deno" / "bin.cjs"
    if not launcher.exists():
        go_without("deno", "make engines")
    (tmp_path / "deno").symlink_to(launcher)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert check("deno", *QUICK).status == 0


def test_one_engine_does_not_run_on_another():
    done = command("run", "node", "--engine", "bun")
    assert done.returncode == 2
    assert "cannot run on bun" in done.stderr
