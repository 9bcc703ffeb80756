"""`run`, `replay` and `report` each write both files."""

import subprocess
import sys

from promise.faults import FAULTS
from support import TARGETS, command, mutant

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
        assert "Promise.race(" in text


def test_the_command_starts_without_jinja():
    code = "import sys, promisecheck.cli; sys.exit('jinja2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
