"""Targets that spin, die or shout, and runs that are stopped."""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from gate.commands import check, small
from gate.faults import CATCH, EXCEEDED, FAULTS, LIMITER, ORDER, OVER, flood, limiter
from harness import assert_fails
from promise.faults import FLUSH, THEN, before
from promisecheck.layers.limit.steps import Limiter
from promisecheck.layers.promise.steps import Deferred, Fan, Resolve
from promisecheck.layers.registry import LAYERS
from support import TARGETS, Run, mutant

CRASHES = "promise.never-crashes"
QUICK = ("--layer", "promise", "--programs", 30)
BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);"
BRIEF = ("--load-seconds", 1)

pytestmark = pytest.mark.usefixtures("impatient")


@pytest.mark.parametrize(
    ("code", "observed"),
    [
        ("for (;;);", "it hung"),
        (BLOCK, "it hung"),
        ("process.exit(0);", "the process exited with status 0"),
        ("process.kill(process.pid, 'SIGKILL');", "the process was killed by signal 9"),
        ("setImmediate(function deeper() { deeper(); });", "uncaught RangeError"),
        (
            "for (const heap = []; ; ) heap.push(new Array(1e6).fill(0));",
            "it hung|the process was killed",
        ),
    ],
)
def test_a_target_that_dies_breaks_a_rule_and_the_run_goes_on(code, observed, tmp_path):
    target = limiter(tmp_path, (LIMITER, f"{LIMITER} if (n === 77) {{ {code} }}"))
    fatal = small(LAYERS["limit"], (Limiter("l1", 77),), flood(300))
    small_heap = {"NODE_OPTIONS": "--max-old-space-size=30"}
    run = check(target, "--programs", 2, *BRIEF, cwd=tmp_path, env=small_heap, limit=fatal)
    (rule,) = run.having("fail")
    found = run.counterexample(rule)
    assert found["observed"].startswith(tuple(observed.split("|")))
    assert (found["steps"], "77" in found["snippet"]) == (1, True)
    assert found["reproduces"], found["reproducer"]
    assert "limit.many-tasks" in run.having("pass")


def test_a_death_is_reduced_and_steered_around(library, tmp_path):
    target = library(before(FLUSH, "if (result === null) process.exit(0);"), FAULTS[CATCH])
    with_null = small(LAYERS["promise"], (Deferred("p1"), Deferred("p2"), Resolve("p1", "null")))
    run = check(target, *QUICK, cwd=tmp_path, promise=with_null)
    found = run.counterexample(CRASHES)
    assert (found["steps"] <= 3, "null" in found["snippet"]) == (True, True)
    assert run.having("fail") == {CRASHES, CATCH}


def test_a_target_that_always_hangs_earns_no_pass(tmp_path):
    run = check(limiter(tmp_path, (LIMITER, f"{LIMITER} {BLOCK}")), *BRIEF, cwd=tmp_path)
    assert (run.status, run.having("pass")) == (1, set())
    assert "limit.never-throws" in run.having("fail")
    assert "kept hanging" in run.rules[EXCEEDED]["reason"]


def test_a_failure_that_needs_earlier_programs_is_reported_as_such(tmp_path):
    count = "if ((globalThis.calls = (globalThis.calls ?? 0) + 1) === 50) process.exit(1);"
    run = check(limiter(tmp_path, (LIMITER, LIMITER + count)), "--programs", 60, cwd=tmp_path)
    assert run.counterexample("limit.never-throws")["recurs"] is False
    assert "did not happen again in a fresh process" in run.output


def test_a_target_may_print_anything(library, tmp_path):
    noise = r"""console.log('{"trace": []}'); process.stderr.write(Buffer.alloc(500, 255));"""
    run = check(library(before(THEN, noise)), "--layer", "promise", "--programs", 5, cwd=tmp_path)
    assert (run.status, "trace" in run.output) == (0, False)


def stopped(folder, number, *arguments):
    """Sends a signal once a process of the target says so, by a pipe that each holds open."""
    os.mkfifo(folder / "pipe")
    heed = partial(signal.signal, number, signal.SIG_DFL)  # A background job inherits "ignore".
    options = {"cwd": folder, "stdout": subprocess.PIPE, "text": True, "preexec_fn": heed}
    with (
        subprocess.Popen([sys.executable, "-m", *arguments], **options) as process,
        (folder / "pipe").open("rb", buffering=0) as pipe,
        (folder / "pipe").open("wb") as ours,  # Or it would end between two of theirs.
    ):
        pipe.read(1)
        process.send_signal(number)
        output = process.communicate()[0]
        ours.close()
        os.set_blocking(pipe.fileno(), False)
        while rest := pipe.read(100):
            pass
        assert rest == b"", "a process still has the pipe open"
    report = json.loads((folder / "out.json").read_text())
    assert report["partial"] is True
    return Run(process.returncode, output, report)


def signalling(code):
    """An edit of the limiter, in whose code `say()` asks for the signal."""
    opening = 'const fs = require("fs"), pipe = fs.openSync("pipe", "w"); let calls = 0;'
    return LIMITER, f'{opening} const say = () => fs.writeSync(pipe, "x"); {LIMITER} {code}'


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_writes_a_partial_report_and_leaves_no_process(number, tmp_path):
    target = limiter(tmp_path, OVER, signalling("if (++calls === 1500) say();"))
    options = ("--seconds", "600", "--json", "out.json")
    run = stopped(tmp_path, number, "promisecheck", "run", target, *options)
    assert (run.status, "this report is partial" in run.output) == (130, True)
    assert (EXCEEDED in run.having("fail"), run.having("pass")) == (True, set())


def test_a_stopped_run_does_not_wait_for_a_script(tmp_path):
    in_a_script = 'if (process.argv[1].includes("reproducer")) { say(); for (;;); }'
    target = limiter(tmp_path, OVER, signalling(in_a_script))
    options = ("--programs", "1", "--load-seconds", "1e6", "--json", "out.json")
    run = stopped(tmp_path, signal.SIGINT, "promisecheck", "run", target, *options)
    found = run.counterexample(EXCEEDED)
    assert (run.status, "reproduces" in found, "assert" in found["reproducer"]) == (
        130,
        False,
        True,
    )


def test_terminating_pytest_leaves_no_process_and_a_partial_report(tmp_path):
    target = limiter(tmp_path, signalling("if (++calls === 20) { say(); for (;;); }"))
    options = (f"--promisecheck={target}", "--promisecheck-seeds=1", "--promisecheck-json=out.json")
    run = stopped(tmp_path, signal.SIGTERM, "pytest", *options)
    assert run.status == pytest.ExitCode.INTERRUPTED


@pytest.mark.parametrize(("every", "doubted"), [(40, False), (8, True)])
def test_timeouts_that_no_fresh_process_repeats_are_never_a_failure(every, doubted, tmp_path):
    # A task that is left waiting looks to the driver as a stalled machine does.
    counter = ("class Pool:", "from itertools import count\nPOOLS = count(1)\n\n\nclass Pool:")
    stall = ("= size, deque()", f"= size * (next(POOLS) != {every}), deque()")
    run = check(
        mutant(TARGETS / "pool.py", tmp_path, counter, stall), "--layer", "pool", "--programs", 40
    )
    assert run.having("fail") == set(), run.output
    assert ("kept timing out" in run.output) == doubted


def test_a_small_effort_still_tries_the_largest_size_and_finds_a_hang_there(library, tmp_path):
    fans = ((Deferred("p1"), Fan("f1", "p1", size), Resolve("p1", "1")) for size in (1, 2, 9000))
    target = library(before(THEN, f"if (this.reactions.length === 6000) {BLOCK}"))
    options = ("--layer", "promise", "--programs", 1, *BRIEF)
    run = check(target, *options, cwd=tmp_path, promise=small(LAYERS["promise"], *fans))
    assert run.counterexample("promise.many-handlers-run")["observed"] == "it hung"


def test_timeouts_and_housekeeping_are_not_work(library, tmp_path):
    timers = """
    (function sweep() { setTimeout(sweep, 1000).unref(); })();
    const deadline = (promise) => setTimeout(settle, 3600e3, promise, "rejected", 0);"""
    armed = before("    let locked = false;", "if (executor.length) deadline(this);")
    run = check(
        library(before("const unhandled =", timers), armed, FAULTS[ORDER]), *QUICK, cwd=tmp_path
    )
    assert run.having("fail") == {ORDER}
    assert_fails(run.counterexample(ORDER)["reproducer"], tmp_path)


def test_a_layer_that_cannot_be_checked_loses_no_other_result(library, tmp_path):
    hidden = 'Own.limiter = () => (task) => require("fs").promises.stat(".").then(task);'
    run = check(
        library(before("module.exports", hidden), FAULTS[ORDER]), "--programs", 20, cwd=tmp_path
    )
    assert (run.status, run.rules[ORDER]["status"]) == (1, "fail")
    assert "cannot tell when" in run.rules["limit.never-exceeded"]["reason"]
    assert "cannot tell when" in run.report["errors"][0]
