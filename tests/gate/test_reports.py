"""Settings files, JUnit XML, merged runs and coverage."""

import json
import re
from xml.etree import ElementTree

import pytest

from gate.commands import check, command, small
from gate.faults import FAULTS, ORDER, RACE
from promise.faults import CALL
from promisecheck.layers.promise.steps import Handler, Resolved, Then
from promisecheck.layers.registry import LAYERS

SETTINGS = f'target = "promise.cjs"\nrules = ["{ORDER}"]\nprograms = 5\nseed = 9\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("promisecheck.toml", SETTINGS),
        ("promisecheck.toml", f"\ufeff# für CI\n{SETTINGS}".replace("\n", "\r\n")),
        ("pyproject.toml", f'[project]\nname = "mine"\n[tool.promisecheck]\n{SETTINGS}'),
    ],
)
def test_settings_are_read_and_options_override_them(name, text, library, tmp_path):
    library(FAULTS[ORDER])
    (tmp_path / name).write_text(text, newline="")
    done = command("run", cwd=tmp_path)
    assert (done.returncode, "seed 9" in done.stdout) == (1, True)
    run = check("node", "--seed", 0, "--layer", "executor", "--seconds", 0.01, cwd=tmp_path)
    assert (run.status, run.report["seed"], ORDER in run.rules) == (0, 0, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'seed = 1\n\nprofil = "exact"',
            "promisecheck.toml:3: there is no setting profil\nDid you mean profile?",
        ),
        ('programs = "many"', "promisecheck.toml:1: Expected `int | null`, got `str`"),
        ("\nprograms = 0", "promisecheck.toml:2: Expected `int` >= 1"),
        ('layers = ["promises"]', "there is no layer promises"),
        ("seed = = 1", "promisecheck.toml is not valid TOML: Invalid value (at line 1"),
    ],
)
def test_bad_settings_name_the_place_and_the_cause(text, message, tmp_path):
    (tmp_path / "promisecheck.toml").write_text(text)
    done = command("run", "node", cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr


def test_a_random_seed_is_printed_and_can_be_repeated():
    options = ("--layer", "promise", "--programs", 30)
    run = check("node", "--seed", "random", *options)
    (seed,) = re.findall(r"seed (\d+)", run.output)
    assert check("node", "--seed", seed, *options).report == run.report
    assert check("node", "--seed", "random", *options).report["seed"] != int(seed)


def test_text_from_a_target_stays_text_in_the_terminal_and_in_xml(library, tmp_path):
    text = r'"\x1b[2J\0\ud800\uffff]]></failure><b>&"'
    throw = f"setImmediate(() => {{ throw new Error({text}); }});"
    target = library([(CALL, f"{CALL} if (returned === null) {throw}")])
    program = (Resolved("p1", "1"), Then("p2", "p1", Handler("h1", returns="null")))
    options = ("--layer", "promise", "--programs", 1, "--junit", "out.xml")
    run = check(target, *options, cwd=tmp_path, promise=small(LAYERS["promise"], program))
    assert "\\x1b[2J\\x00" in run.output
    assert "\x1b" not in run.output

    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert [case.get("name") for case in suite] == list(run.rules)
    (failed,) = suite.findall("testcase[failure]")
    assert failed.get("name") == "promise.no-uncaught-error"
    assert "]]></failure><b>&" in failed.find("failure").text
    assert (suite.get("failures"), suite.get("tests")) == ("1", str(len(run.rules)))


def test_runs_merge_into_one_report_in_which_a_failure_wins(library, tmp_path):
    runs = []
    for seed, faults in enumerate(([], FAULTS[RACE])):
        options = ("--seed", seed, "--programs", 20, "--layer", "combinator")
        runs.append(check(library(faults), *options, cwd=tmp_path))
        (tmp_path / f"{seed}.json").write_text(json.dumps(runs[-1].report))
    done = command("report", "0.json", "1.json", "0.json", "--json", "all.json", cwd=tmp_path)
    assert (done.returncode, "seeds 0, 1" in done.stdout) == (1, True)
    merged = json.loads((tmp_path / "all.json").read_text())
    rules = {rule["id"]: rule for rule in merged["rules"]}
    assert merged["programs"] == sum(run.report["programs"] for run in runs)
    assert rules[RACE]["counterexample"] == runs[1].counterexample(RACE)
    waits = "combinator.all-waits"
    assert rules[waits]["exercised"] == sum(run.rules[waits]["exercised"] for run in runs)
    assert command("report", "0.json", cwd=tmp_path).returncode == 0


def test_coverage_shows_what_the_programs_never_reached(tmp_path):
    done = command(
        "run", "reference", "--layer", "promise", "--programs", 50, "--cov", cwd=tmp_path
    )
    missed = dict(re.findall(r"promiseref/(\w+)\.py +\d+ +(\d+)", done.stdout))
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])
    assert "BrPart" in done.stdout
    assert int(missed["promise"]) < 20 < int(missed["combinators"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["node", "--cov"], "is not one"), (["reference", "--cov=absent"], "no coverage of absent")],
)
def test_coverage_that_cannot_be_had_is_an_error(arguments, message):
    done = command("run", *arguments, "--layer", "promise", "--programs", 1)
    assert done.returncode == 2
    assert message in done.stderr
