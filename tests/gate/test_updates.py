"""An update of a baseline loses nothing that is in the file, or that comes there meanwhile."""

import json

import pytest

from gate.commands import command
from support import TARGETS, mutant

OVER = ("let active = 0;", "let active = n === 1 ? -1 : 0;")
RULE, UPDATE = "limit.never-exceeded", ("--baseline", "known.json", "--update-baseline")

pytestmark = pytest.mark.usefixtures("one_seed")


def update(target, folder):
    return command("run", target, "--rule", RULE, "--programs", 1, *UPDATE, cwd=folder)


def test_another_targets_baseline_is_refused_but_another_spelling_is_not(tmp_path):
    target = mutant(TARGETS / "limit.cjs", tmp_path)
    assert update(target.name, tmp_path).returncode == 0
    written = (tmp_path / "known.json").read_text()
    refused = update("reference", tmp_path)
    assert (refused.returncode, "is the baseline of limit.cjs" in refused.stderr) == (2, True)
    assert update(target, tmp_path).returncode == 0
    assert (tmp_path / "known.json").read_text() == written


def test_what_is_written_during_the_search_is_kept(tmp_path):
    path = tmp_path / "known.json"
    entry = {"rule": RULE, "reason": "on purpose", "program": [{"step": "idle"}]}
    meanwhile = {"format": 1, "known": [entry], "passing": ["executor.waits"]}
    (tmp_path / "meanwhile.json").write_text(json.dumps(meanwhile))
    copy = 'require("fs").copyFileSync("meanwhile.json", "known.json");'
    edit = f"{copy} module.exports = {{ limiter }}; //"
    target = mutant(TARGETS / "limit.cjs", tmp_path, OVER, ("module.exports", edit))
    assert update(target.name, tmp_path).returncode == 0
    after = json.loads(path.read_text())
    assert (after["known"][0]["reason"], after["passing"]) == ("on purpose", ["executor.waits"])
    assert after["known"][0]["observed"] == "2 running"
