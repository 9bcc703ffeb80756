"""A slow target or machine may leave a rule unchecked, and never fails one."""

import json
import os
import signal
import subprocess
import sys
from threading import Timer

import pytest

from gate.commands import check, command, small
from gate.faults import flood, limiter
from promise.faults import THEN, before
from promisecheck.engine.allowances import Allowances
from promisecheck.engine.child import Child
from promisecheck.engine.evidence import Evidence
from promisecheck.engine.scaling import Scaling
from promisecheck.engine.steering import Steering
from promisecheck.layers.registry import LAYERS
from promisecheck.model.rule import Profile
from promisecheck.model.scope import Scope
from support import TARGETS, mutant

pytestmark = pytest.mark.usefixtures("impatient")

LIMIT = TARGETS / "limit.cjs"
ATTEMPT, EXPORTS = "function attempt(task) {", "module.exports"
BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, {});"
BURN = """const used = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b);
for (const end = used() + {}; used() < end; );"""
FEW = ("--programs", 5)


WITH_A_FLOOD = small(LAYERS["limit"], flood(6000))


def once(code):
    return f"if (!globalThis.warm) {{ globalThis.warm = true; {code} }}"


def test_a_slow_target_gets_smaller_programs_and_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr("promisecheck.engine.scaling.BUDGET_SECONDS", 1)
    slow = mutant(LIMIT, tmp_path, (ATTEMPT, ATTEMPT + BLOCK.format(1)))
    run = check(slow, "--layer", "limit", *FEW, limit=WITH_A_FLOOD)
    assert (run.status, run.having("unchecked")) == (0, {"limit.many-tasks"})
    assert "too slow for the largest size" in run.rules["limit.many-tasks"]["reason"]
    assert "scaled down" in run.output
    assert "scaled down" in run.report["notes"][0]


def test_a_program_that_is_fitted_again_is_charged_once():
    allowances = Allowances(15, step_seconds=0.001)
    scope = Scope(Profile.STANDARD, frozenset({"limiter"}), frozenset())
    scaling, program = Scaling(allowances, Steering(LAYERS["limit"], scope), Evidence()), flood(900)
    assert all(scaling.fit(program) is program for _ in range(20))
    assert not all(scaling.fit(flood(900)) for _ in range(20))


@pytest.mark.parametrize(
    "edit",
    [
        (ATTEMPT, ATTEMPT + once(BURN.format(300_000))),
        ("reject(reason);", f"{once(BLOCK.format(300))} reject(reason);"),
    ],
    ids=["at first use", "at the first rejection"],
)
def test_a_target_that_warms_up_passes(edit, tmp_path):
    run = check(mutant(LIMIT, tmp_path, edit), "--layer", "limit", *FEW, limit=WITH_A_FLOOD)
    assert run.having("pass") == set(run.rules), run.output


def test_a_pool_that_is_slower_than_the_drivers_patience_passes(tmp_path):
    start = "    def serve(self, task):\n"
    lazy = (start, f"{start}        load()\n")
    load = "pool = Pool\nload = __import__('functools').cache(lambda: Event().wait(0.5))"
    edits = lazy, ("pool = Pool", load), ("import Thread", "import Event, Thread")
    run = check(mutant(TARGETS / "pool.py", tmp_path, *edits), "--rule", "pool.exactly-once", *FEW)
    assert run.status == 0, run.output


def test_a_setting_gives_a_library_longer_to_load(tmp_path):
    slow = limiter(tmp_path, (EXPORTS, BLOCK.format(1200) + EXPORTS))
    (tmp_path / "promisecheck.toml").write_text("load_seconds = 1")
    refused = command("doctor", slow, cwd=tmp_path)
    assert (refused.returncode, "--load-seconds" in refused.stdout) == (2, True)
    assert command("doctor", slow, "--load-seconds", 30, cwd=tmp_path).returncode == 0


def test_a_stored_program_that_is_only_slow_is_no_failure(library, tmp_path):
    steps = [
        {"step": "deferred", "id": "p1"},
        {"step": "fan", "id": "f1", "of": "p1", "size": 9000},
    ]
    known = [{"rule": "promise.many-handlers-run", "program": steps}]
    (tmp_path / "known.json").write_text(json.dumps({"format": 1, "known": known}))
    slow = library(before(THEN, BLOCK.format(2)))
    done = command("replay", "known.json", slow, "--load-seconds", 1, cwd=tmp_path)
    assert (done.returncode, "too slow" in done.stdout) == (2, True)


def test_a_hang_must_far_outlast_the_short_allowance_whatever_the_setting():
    allowances = Allowances(load_seconds=1, hangs=[1])
    assert allowances.long.seconds > 4 * allowances.short.seconds


def test_a_hang_that_needs_earlier_programs_is_no_failure_and_no_pass(tmp_path):
    count = f"if ((globalThis.calls = (globalThis.calls ?? 0) + 1) === 20) {BLOCK.format(1e9)}"
    target = mutant(LIMIT, tmp_path, ("function limiter(n) {", "function limiter(n) {" + count))
    run = check(target, "--layer", "limit", "--programs", 80)
    assert run.having("fail") == set()
    assert "never in a fresh process" in run.rules["limit.never-throws"]["reason"]


def test_a_hang_that_builds_up_within_one_program_is_a_failure(tmp_path):
    count = f"if ((globalThis.calls = (globalThis.calls ?? 0) + 1) > 5000) {BLOCK.format(1e9)}"
    target = mutant(LIMIT, tmp_path, (ATTEMPT, ATTEMPT + count))
    run = check(target, "--rule", "limit.many-tasks", "--load-seconds", 1, *FEW, limit=WITH_A_FLOOD)
    assert run.counterexample("limit.many-tasks")["observed"] == "it hung"


def test_a_warm_up_is_not_taken_for_a_known_failure(tmp_path):
    rule, crash = "limit.never-throws", "if (n === 77) process.exit(1);"
    known = [{"rule": rule, "program": [{"step": "limiter", "id": "l1", "n": 77}]}]
    (tmp_path / "known.json").write_text(json.dumps({"format": 1, "known": known}))
    start = "function limiter(n) {"
    target = mutant(LIMIT, tmp_path, (start, start + crash + once(BLOCK.format(300))))
    run = check(
        target,
        "--layer",
        "limit",
        "--baseline",
        "known.json",
        *FEW,
        cwd=tmp_path,
        limit=WITH_A_FLOOD,
    )
    assert (run.status, set(run.rules) - run.having("pass")) == (0, {rule})


def test_time_for_which_a_child_is_stopped_does_not_count():
    child = Child(["bash", "-c", 'exec >"$PROMISECHECK_REPLIES"; echo $$; kill -STOP $$; echo on'])
    try:
        Timer(0.6, os.kill, [int(child.receive(60)), signal.SIGCONT]).start()
        assert child.receive(0.2) == b"on"
    finally:
        child.close()


def test_no_child_outlives_a_killed_harness(library, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    spawn = """const pipe = require("fs").openSync("pipe", "w");
    require("child_process").spawn("sh", ["-c", "echo; exec sleep 600"], { stdio: [0, pipe] });
    for (;;);"""
    line = [
        sys.executable,
        "-m",
        "promisecheck",
        "run",
        library(before("const unhandled =", spawn)),
    ]
    with subprocess.Popen(line, cwd=tmp_path) as harness, (tmp_path / "pipe").open("rb") as pipe:
        assert pipe.readline() == b"\n"
        harness.kill()
        # This returns once the driver and its own child have both let go of the pipe.
        assert subprocess.run(["cat"], stdin=pipe, timeout=120, check=False).returncode == 0
