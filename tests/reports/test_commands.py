"""The reports that `run`, `replay` and `report` give."""

import os
import re

import support
from gate.commands import command
from gate.faults import FAULTS
from promisecheck.reports.stored import as_json
from reports.samples import passed, report
from support import TARGETS, mutant

RULE = "combinator.race-of-nothing"


def test_a_stored_report_gives_the_same_files_as_its_run(tmp_path):
    def files(*arguments):
        name = arguments[0]
        outputs = ("--html", f"{name}.html", "--markdown", f"{name}.md")
        done = command(*arguments, *outputs, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (1, "")
        return [(tmp_path / path).read_text() for path in outputs[1::2]]

    target = mutant(TARGETS / "promise.cjs", tmp_path, *FAULTS[RULE])
    written = files("run", target, "--rule", RULE, "--programs", 1, "--json", "run.json")
    assert files("report", "run.json") == written
    for text in [*written, *files("replay", "run.json")]:
        assert "1 rule is broken." in text
        assert ".race(" in text


def test_a_passing_run_imports_no_writer_of_failures_or_files():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = support.command("run", TARGETS / "limit.cjs", "--programs", 1, env=environment)
    assert (done.returncode, "promisecheck.reports.terminal" in done.stderr) == (0, True)
    assert re.findall(r"jinja2|reproducers|reports\.(?:html|junit|markdown)", done.stderr) == []


def test_a_stored_report_says_everywhere_why_a_layer_could_not_be_checked(tmp_path):
    path, files = tmp_path / "run.json", [tmp_path / "run.html", tmp_path / "run.md"]
    path.write_bytes(as_json(report(passed(RULE), errors=["the driver broke off\nMend it."])))
    done = command("report", path, "--html", files[0], "--markdown", files[1])
    assert done.returncode == 2
    for text in (done.stdout + done.stderr, *(file.read_text() for file in files)):
        assert "A layer could not be checked." in text
        assert "the driver broke off\nMend it." in text
