"""No report is written over a file of the user's, and streams are added to."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from gate.commands import command
from promisecheck.model.target import CannotCheck
from promisecheck.reports.files import FORMATS, ReportFiles
from promisecheck.reports.stored import as_json, read_report
from reports.samples import MARKUP, failed, passed, report, saying
from support import TESTS

RULE = "combinator.race-of-nothing"
PASSING = report(passed(RULE))
USERS_FILES = {
    "library.cjs": "exports.limiter = 1;",
    "library/__init__.py": "",
    "node_modules/some/package.json": '{"main": "index.js"}',
    "node_modules/some/table.json": "[1, 2]",
    "driver": "#!/bin/sh",
    "known.json": '{"format": 1, "target": "node", "known": []}',
    "conflict.json": "{\n<<<<<<< HEAD",
    "promisecheck.toml": "",
    "pyproject.toml": "[tool.promisecheck]",
}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", USERS_FILES)
def test_a_file_that_a_check_may_read_is_refused_by_any_name(name, link, tmp_path):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(USERS_FILES[name])
    for option, kind in FORMATS.items():
        path = f"out{kind.suffix}" if link else name
        if link:
            link(name, path)
        with pytest.raises(CannotCheck, match="would overwrite"):
            ReportFiles({option: path}, [])


@pytest.mark.parametrize("option", FORMATS)
def test_an_empty_file_an_earlier_report_and_a_document_of_the_format_are_replaced(
    option, tmp_path
):
    unnamed, named = tmp_path / "out", tmp_path / f"out{FORMATS[option].suffix}"
    unnamed.touch()
    named.write_text("from another tool")
    for path, result in ((unnamed, failed(RULE)), (unnamed, passed(RULE)), (named, passed(RULE))):
        assert ReportFiles({option: path}, []).write([report(result)]) == []
    assert unnamed.read_bytes() == named.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "py:mine", "--json", "mine.py"],
        ["run", "exec:sh driver.md", "--markdown", "driver.md"],
        ["run", "node", "--json", "new.json"],
        ["run", "node", "--json", "same", "--html", "./same"],
        ["replay", "report.json", "node", "--junit", "mine.py"],
        ["replay", "report.json", "node", "--json", "new.json"],
        ["report", "report.json", "--html", "report.json"],
        ["report", "report.json", "--json", "known.json"],
    ],
    ids=" ".join,
)
def test_each_command_refuses_and_touches_nothing(arguments, tmp_path):
    for kind, name in (("report", "report.json"), ("baseline", "known.json")):
        shutil.copy(TESTS / "stored" / f"{kind}-1.json", name)
    (tmp_path / "promisecheck.toml").write_text('baseline = "new.json"')
    (tmp_path / "mine.py").write_text("traits = {}")
    (tmp_path / "driver.md").write_text("exit")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = command(*arguments, cwd=tmp_path)
    assert (done.returncode, "would overwrite" in done.stderr) == (2, True), done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "ending",
    [
        "/dev/stdout >> log",
        "/dev/fd/5 5>> log",
        "link 2>> log",
        "/dev/stdout | cat >> log",
        '"$GITHUB_STEP_SUMMARY"',
    ],
)
def test_a_stream_is_added_to(ending, tmp_path):
    (tmp_path / "a.json").write_bytes(as_json(PASSING))
    (tmp_path / "log").write_text("earlier\n")
    (tmp_path / "link").symlink_to("/dev/stderr")
    summary = "log" if "SUMMARY" in ending else "another"
    line = f"{sys.executable} -m promisecheck report a.json --markdown {ending}"
    subprocess.run(line, shell=True, check=True, env=os.environ | {"GITHUB_STEP_SUMMARY": summary})
    assert (tmp_path / "log").read_text().startswith("earlier\n## ✅")


def test_reports_and_the_verdict_follow_each_other_in_one_redirected_output(tmp_path):
    (tmp_path / "a.json").write_bytes(as_json(PASSING))
    options = "--json /dev/stdout --junit /dev/stdout"
    line = f"{sys.executable} -m promisecheck report a.json {options} > log"
    subprocess.run(line, shell=True, check=True)
    text = (tmp_path / "log").read_text()
    data, end = json.JSONDecoder().raw_decode(text)
    assert data["target"] == "npm:some"
    assert text[end:].startswith("\n<?xml")
    assert "</testsuites>\nnpm:some 1.0.0 on" in text


@pytest.mark.parametrize("path", ["loop", "loop/a", "a\0b", "a\ud800", "x" * 300, ".", "no/a"])
def test_an_unusable_path_is_refused_at_once(path, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(CannotCheck, match="cannot write"):
        ReportFiles({"json": path}, [])


def test_any_text_fits_every_format_and_comes_back_from_json(tmp_path):
    hostile = saying(f"{MARKUP}##[error]")
    assert ReportFiles({name: name for name in FORMATS}, []).write([hostile]) == []
    assert read_report(tmp_path / "json") == hostile
    assert "##[" not in (tmp_path / "json").read_text()
