"""No way of running programs lets a library's own timeout fire."""

import json

import pytest
from msgspec import to_builtins

from gate.commands import check, command
from gate.faults import limiter
from promisecheck.layers.limit.steps import Limiter, Submit, Task
from promisecheck.model.program import Idle
from promisecheck.strategies import Checker

TIMED = ("    active++;", '    active++; setTimeout(() => reject(new Error("late")), 3000);')
NOTE = "3,000 ms"
STEPS = (Limiter("l1", 1), Submit("p1", "l1", Task("t1")), Idle())


@pytest.fixture
def timed(tmp_path):
    return tmp_path / limiter(tmp_path, TIMED)


def test_run(timed):
    run = check(timed, "--programs", 20)
    assert (run.status, NOTE in run.output) == (0, True)


def test_replay(timed, tmp_path):
    known = [{"rule": "limit.never-exceeded", "program": to_builtins(STEPS)}]
    (tmp_path / "known.json").write_text(json.dumps({"format": 1, "known": known}))
    done = command("replay", tmp_path / "known.json", timed)
    assert (done.returncode, NOTE in done.stdout) == (0, True)


def test_diff(timed, tmp_path):
    (tmp_path / "plain").mkdir()
    done = command(
        "diff", timed, limiter(tmp_path / "plain"), "--programs", 20, cwd=tmp_path / "plain"
    )
    assert (done.returncode, NOTE in done.stdout) == (0, True)


def test_checker(timed):
    with Checker(str(timed), "limit") as checker:
        checker.check(STEPS)
