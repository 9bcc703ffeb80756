"""`promisecheck run` and `targets`, as a user meets them."""

import os
import pty
import subprocess
import sys

import pytest

import support
from gate.commands import check, command
from gate.faults import FAULTS, ORDER
from harness import script_for
from support import TARGETS, TESTS, mutant

QUICK = ("--layer", "promise", "--programs", 50)
OWN = (TARGETS / "promise.cjs").read_text().replace("module.exports = Own;", "")
APLUS_ADAPTER = """
exports.deferred = () => {
  const made = {};
  made.promise = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
};
exports.resolved = (value) => Promise.resolve(value);
exports.rejected = (reason) => Promise.reject(reason);
"""
(REVERSED,) = FAULTS[ORDER]


def package(folder, name, manifest, files):
    home = folder / "node_modules" / name
    home.mkdir(parents=True)
    (home / "package.json").write_text(f'{{"name": "{name}", "version": "1.2.3", {manifest}}}')
    for file, text in files.items():
        (home / file).write_text(text)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("constructor.js", f"{OWN} module.exports = Own;"),
        ("named.cjs", f"{OWN} exports.Promise = Own;"),
        ("default.mjs", f"{OWN} export default Own;"),
        ("named.mjs", f"{OWN} export {{ Own as Promise }};"),
        ("transpiled.js", f"{OWN} exports.__esModule = true; exports.default = Own;"),
        ("installs itself.js", f"{OWN} globalThis.Promise = Own;"),
        ("only if missing.js", f"{OWN} globalThis.Promise ??= Own;"),
        ("bom and crlf é.mjs", f"\ufeff{OWN} export default Own;".replace("\n", "\r\n")),
    ],
)
def test_a_promise_is_found_however_a_file_exports_it(name, source, tmp_path, monkeypatch):
    (tmp_path / name).write_text(source.replace(*REVERSED), newline="")
    monkeypatch.chdir(tmp_path)
    assert "assert" in script_for("promise.handlers-in-order", name)


def test_a_package_that_can_only_be_imported_is_found_from_a_subdirectory(tmp_path):
    manifest = '"type": "module", "exports": {"import": "./main.js"}'
    package(tmp_path, "@scope/own", manifest, {"main.js": f"{OWN} export default Own;"})
    (tmp_path / "src").mkdir()
    run = check("npm:@scope/own", *QUICK, cwd=tmp_path / "src")
    assert run.status == 0
    assert run.output.startswith("npm:@scope/own 1.2.3 on Node ")
    assert "profile standard, seed 0" in run.output


def test_an_aplus_adapter_works_unchanged_and_what_it_lacks_is_unchecked(tmp_path):
    (tmp_path / "adapter.js").write_text(APLUS_ADAPTER)
    run = check("adapter.js", "--programs", 50, cwd=tmp_path)
    assert run.status == 0
    assert run.rules["promise.static-resolve-fulfils"]["status"] == "pass"
    assert run.rules["promise.executor-throw-rejects"]["reason"] == "the target has no constructor"
    assert run.rules["combinator.all-waits"]["reason"] == "the target has no all"
    assert "the target has no constructor: executor-runs-at-once" in run.output
    assert sorted(tmp_path.iterdir()) == [tmp_path / "adapter.js"]


def test_a_default_run_leaves_nothing_in_the_directory(tmp_path):
    target = TARGETS / "limit.cjs"  # So many programs bring in Hypothesis.
    assert support.command("run", target, "--programs", 400, cwd=tmp_path).returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_a_polyfill_that_hands_back_the_engines_promise_is_named_as_one():
    run = check(TARGETS / "native.cjs", *QUICK)
    assert "hands back the engine's own Promise, so the verdicts are the engine's" in run.output
    assert len(run.report["notes"]) == 1


def test_the_report_has_the_public_keys_and_only_the_profiles_rules(tmp_path):
    faulty = mutant(TARGETS / "promise.cjs", tmp_path, REVERSED)
    run = check(faulty, "--profile", "aplus", "--seed", 7, "--programs", 50)
    assert run.status == 1
    assert {key: run.report[key] for key in ("format", "target", "profile", "seed")} == {
        "format": 1,
        "target": str(faulty),
        "profile": "aplus",
        "seed": 7,
    }
    assert run.having("fail") == {"promise.handlers-in-order"}
    assert all(rule["source"].startswith("Promises/A+") for rule in run.rules.values())
    assert all(run.rules[rule]["exercised"] > 0 for rule in run.having("pass"))
    found = run.counterexample("promise.handlers-in-order")
    assert (found["observation"]["kind"], found["reproduces"]) == ("order", True)
    assert [found["trace"][index]["handler"] for index in found["shown_by"]] == ["h2", "h1"]
    assert found["at"] in found["shown_by"]
    assert found["steps"] == len(found["program"]) == 4
    assert [event["handler"] for event in found["trace"] if event["event"] == "ran"] == ["h2", "h1"]
    assert 'log.push("h1")' in run.output
    assert "expected  h1 runs before h2\n  observed  h2 runs before h1" in run.output


def test_one_seed_gives_one_report_and_a_rule_selects_without_changing_it(tmp_path):
    faulty, effort = mutant(TARGETS / "promise.cjs", tmp_path, REVERSED), ("--programs", 50)
    first, again = (check(faulty, *QUICK, "--seed", 3) for _ in range(2))
    assert first.report == again.report
    assert first.report != check(faulty, *QUICK, "--seed", 4).report | {"seed": 3, "seeds": [3]}
    rule = "promise.handlers-run"
    one = check(faulty, "--rule", rule, *effort, "--seed", 3)
    assert (one.status, one.report["rules"]) == (0, [first.rules[rule]])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("const = 1;", "SyntaxError: Unexpected token"),
        ("\nthrow new Error('no window');", "Error: no window, at {path}:2"),
        ("throw null;", "it threw: null"),
        ("require('absent');", "Cannot find module 'absent'"),
        (
            "console.error('bad licence'); process.exit(7);",
            "exited with status 7\nIt printed:\nbad licence",
        ),
        ("exports.answer = 42;", "exports nothing that can be checked"),
        ("throw new Error('\\x1b[2Jwiped');", "\\x1b[2Jwiped"),
    ],
)
def test_a_file_that_does_not_load_gets_its_cause(source, message, tmp_path):
    path = tmp_path / "library.js"
    path.write_text(source)
    done = command("run", path, cwd=tmp_path)
    assert done.returncode == 2
    assert message.format(path=path) in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["npm:absent"], "npm install absent"),
        (["npm:when@3"], "installs nothing"),
        (["npm:"], "needs the name of a package"),
        (["when"], "write npm:when"),
        (["pypi:pebble"], "is not a target\nFor a Python library, `promisecheck init adapter.py`"),
        (["referense"], "Did you mean reference?"),
        (["absent.js"], "there is no file absent.js"),
        (["node", "--rule", "promise.settle-once"], "Did you mean promise.settles-once"),
        (["node", "--rule", "promise.chains-interleave"], "Add --profile exact"),
        (["node", "--layer", "combinator", "--profile", "aplus"], "has no rule in the layer"),
        (["node", "--programs", "0"], "--programs"),
        (["node", "--programs", "5", "--seconds", "1"], "either programs or seconds"),
        (["node", "--json", "absent/report.json"], "there is no directory"),
    ],
)
def test_bad_usage_says_what_to_do(arguments, message):
    done = command("run", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_selection_that_the_target_lacks_is_not_a_pass():
    run = check("npm:lie", "--rule", "combinator.any-waits", "--programs", 10)
    assert run.status == 2
    assert "the target has no any" in run.output


def test_a_missing_node_is_named(tmp_path):
    done = command("run", "node", env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert "Install node" in done.stderr


def test_a_scheduler_that_the_driver_cannot_see_is_no_broken_rule(tmp_path):
    wait = "Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3).value"
    hidden = f"const schedule = (job) => {wait}.then(job);"
    target = mutant(TARGETS / "promise.cjs", tmp_path, ("const schedule = queueMicrotask;", hidden))
    done = command("run", target)
    assert done.returncode == 2
    assert "cannot tell when" in done.stderr


def test_progress_shows_on_a_terminal_only():
    line = [sys.executable, "-m", "promisecheck", "run", TARGETS / "limit.cjs", "--programs", "1"]
    ours, theirs = pty.openpty()
    subprocess.run(line, stdout=subprocess.DEVNULL, stderr=theirs, check=True, cwd=TESTS)
    assert b"programs: 1  failures: 0" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert command(*line[3:]).stderr == ""


def test_help_imports_no_slow_library():
    done = support.command("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"hypothesis", "pytest", "jinja2", "coverage"}


def test_layers_side_by_side_get_the_verdicts_that_they_get_alone(tmp_path):
    limiter = f"const {{ limiter }} = require({str(TARGETS / 'limit.cjs')!r});"
    generous = "Own.limiter = (n) => limiter(n + (n === 2));"
    (tmp_path / "own.cjs").write_text(
        f"{OWN.replace(*REVERSED)} {limiter} {generous} module.exports = Own;"
    )
    together, *alone = (
        check("own.cjs", *options, "--programs", 20, cwd=tmp_path)
        for options in ((), ("--layer", "combinator"), ("--layer", "limit"))
    )
    assert {"promise.handlers-in-order", "limit.never-exceeded"} <= together.having("fail")
    for run in alone:
        assert run.rules.items() <= together.rules.items()


def test_targets_lists_the_builtins_and_the_forms():
    names = [line.split()[0] for line in command("targets").stdout.splitlines()]
    assert {"reference", "node", "npm:NAME", "FILE.js,"} <= set(names)
