"""A failure of ours exits with 2 and keeps the findings; a target's text stays text."""

import json
import os
import pkgutil
import re
import subprocess
import sys

import pytest

from gate.commands import command, pytest_status
from gate.faults import EXCEEDED as RULE
from gate.faults import OVER, limiter
from promisecheck.reports import terminal
from promisecheck.reports.stored import as_json
from reports.samples import failed, passed, report, saying

RUN = ("run", "limit.cjs", "--rule", RULE, "--programs", "1")
PYTEST = ("--promisecheck=limit.cjs", "--promisecheck-programs=1")
DEEP = (*PYTEST, "--promisecheck-seeds=1")
PRINTING = "reports.reproducers.reproducer.write_reproducer"
RUNNING = "reports.reproducers.reproducer._fails"
HOSTILE = "\x1b[2J\n ::error::a ##[error]b ##vso[task.complete]c"
OBEYED = re.compile(r"\x1b\[2J|^\s*::|##\w*\[", re.MULTILINE)

needs_a_full_disk = pytest.mark.skipif(sys.platform != "linux", reason="/dev/full is Linux's")


@pytest.fixture
def spoil(monkeypatch, tmp_path):
    """Has a function of ours raise a KeyError when its work is done, on a faulty target."""
    limiter(tmp_path, OVER)

    def spoil(name):
        work = pkgutil.resolve_name(f"promisecheck.{name}")
        monkeypatch.setattr(f"promisecheck.{name}", lambda *args: {0: work(*args)}["oops"])

    return spoil


def started(folder, *arguments, **options):
    """The command in a process of its own, with these streams."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    line = [sys.executable, "-m", "promisecheck", *arguments]
    return subprocess.run(line, cwd=folder, text=True, check=False, **options)


def failures_in(path):
    return [r["id"] for r in json.loads(path.read_text())["rules"] if r["status"] == "fail"]


@pytest.mark.parametrize(
    "broken", ["engine.check.Check._search", PRINTING, RUNNING, "reports.junit.as_junit"]
)
def test_an_unexpected_exception_keeps_the_findings(broken, spoil, tmp_path):
    spoil(broken)
    done = command(*RUN, "--json", "a.json", "--junit", "a.xml", "--html", "a.html", cwd=tmp_path)
    assert (done.returncode, f"FAIL {RULE}" in done.stdout) == (2, True)
    assert "promisecheck itself failed: KeyError: 'oops'" in done.stdout + done.stderr
    assert failures_in(tmp_path / "a.json") == [RULE]
    assert RULE in (tmp_path / "a.html").read_text()


def test_an_unexpected_exception_in_another_command_names_its_place(spoil):
    spoil("targets.resolve")
    done = command("doctor", "node")
    assert done.returncode == 2
    assert re.fullmatch(r"error: .* failed: KeyError: 'oops', at gate.py:\d+\n", done.stderr)


@needs_a_full_disk
def test_a_report_on_a_full_disk_loses_neither_the_others_nor_the_verdict(tmp_path):
    limiter(tmp_path, OVER)
    done = command(*RUN, "--json", "/dev/full", "--markdown", "a.md", cwd=tmp_path)
    assert (done.returncode, f"FAIL {RULE}" in done.stdout) == (2, True)
    assert done.stderr == "error: cannot write /dev/full: No space left on device\n"
    assert RULE in (tmp_path / "a.md").read_text()


@needs_a_full_disk
@pytest.mark.parametrize("arguments", [(*RUN, "--json", "a.json"), ["--help"], ["targets"]])
def test_a_full_output_exits_with_2(arguments, tmp_path):
    limiter(tmp_path, OVER)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = started(tmp_path, *arguments, stdout=full)
    assert done.returncode == 2
    assert done.stderr == "error: cannot write to stdout: No space left on device\n"
    assert "--json" not in arguments or failures_in(tmp_path / "a.json") == [RULE]


@pytest.mark.parametrize(("result", "status"), [(passed(RULE), 0), (failed(RULE), 1), (None, 2)])
def test_a_closed_pipe_changes_no_status_and_loses_no_report(result, status, tmp_path):
    if result:
        (tmp_path / "a.json").write_bytes(as_json(report(result)))
    reader, writer = os.pipe()
    os.close(reader)
    files = ("--json", "/dev/stdout", "--markdown", "a.md")
    with os.fdopen(writer) as pipe:
        done = started(tmp_path, "report", "a.json", *files, stdout=pipe, stderr=pipe)
    assert (done.returncode, (tmp_path / "a.md").exists()) == (status, bool(result))


def test_a_run_needs_no_standard_stream(tmp_path):
    limiter(tmp_path)
    line = f"{sys.executable} -m promisecheck {' '.join(RUN)} <&- >&- 2>&-"
    assert subprocess.run(line, shell=True, cwd=tmp_path, check=False).returncode == 0


def test_text_that_the_output_cannot_encode_is_escaped(tmp_path):
    (tmp_path / "a.json").write_bytes(as_json(report(passed(RULE), version="→")))
    done = started(tmp_path, "report", "a.json", env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert (done.returncode, "npm:some \\u2192 on" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("options", "broken", "message"),
    [
        ((*PYTEST, "-k", RULE), "gate.Gate.result", "itself failed"),
        ((*PYTEST, "-k", RULE), PRINTING, f"FAIL {RULE}"),
        (PYTEST, "targets.resolve", "itself failed"),
        ((*DEEP, "--promisecheck-json=limit.cjs"), None, "would overwrite"),
        pytest.param(
            (*DEEP, "--promisecheck-json=/dev/full"), None, "No space", marks=needs_a_full_disk
        ),
    ],
)
def test_pytest_exits_with_2_too(options, broken, message, spoil, tmp_path, capsys):
    if broken:
        spoil(broken)
    assert pytest_status(tmp_path, *options) == 2
    assert message in "".join(capsys.readouterr())


def test_a_deep_run_keeps_its_findings(spoil, tmp_path):
    spoil("gate.Gate.search")
    assert pytest_status(tmp_path, *DEEP, "--promisecheck-json=a.json") == 2
    assert failures_in(tmp_path / "a.json") == [RULE]


@pytest.mark.parametrize("text", [HOSTILE, "::error::a", "word " * 19 + "::error::wrapped"])
def test_no_text_of_a_report_is_obeyed(text):
    assert OBEYED.findall(terminal.in_full(saying(text))) == []


@pytest.mark.parametrize("name", ["run", "doctor"])
@pytest.mark.parametrize("code", ["console.log({}); process.exit(3)", "throw new Error({})"])
def test_a_load_error_stays_text(name, code, tmp_path):
    (tmp_path / "a.cjs").write_text(code.format(json.dumps(HOSTILE)))
    done = command(name, "a.cjs", cwd=tmp_path)
    output = done.stdout + done.stderr
    assert (done.returncode, "\\x1b[2J" in output, OBEYED.findall(output)) == (2, True, [])
