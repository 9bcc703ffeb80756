"""Scripts, examples and differences in the loop layer, beyond what the planted faults show."""

import ast

import pytest

from harness import assert_passes
from promisecheck.layers.core.steps import Cancel
from promisecheck.layers.loop import events as e
from promisecheck.layers.loop.steps import (
    DISTANT_MS,
    Block,
    Forever,
    Job,
    Later,
    Many,
    Post,
    Soon,
    Spin,
    Wake,
)
from promisecheck.model.program import Idle, Repeat
from promisecheck.model.trace import Hung
from real_time import assert_catches, examples_in, script_after
from support import TARGETS, TESTS, command, mutant

EVERY_STEP = (
    Later("c1", (Job("c2"), Soon("c3", throws="falsy_error")), arguments=2, ms=2),
    Later("c4", ms=DISTANT_MS),
    Later("c5", ms=1),
    Cancel("c5"),
    Forever("c6"),
    Many("c7", 6, "later", spread=3, keep=2),
    Spin("c8"),
    Block(1),
    Repeat(2, (Soon("c9", throws="error"), Idle())),
    Cancel("c1"),
)


def lose_the_last(trace):
    last = max(i for i, event in enumerate(trace) if isinstance(event, e.Ran))
    return [Hung(), *trace[:last], e.Missing(trace[last].name)]


@pytest.mark.parametrize(
    ("target", "more", "calls"),
    [
        ("node", (), ["setTimeout(", "setImmediate(", "clearTimeout"]),
        ("reference", (Post("c10"), Wake("c11")), ["promiseref.Loop("]),
        ("asyncio", (Post("c10"), Wake("c11")), ["call_later("]),
    ],
)
def test_a_script_runs_every_step_with_a_built_in_targets_own_calls(target, more, calls):
    steps = EVERY_STEP[target == "asyncio" :]  # It has no jobs.
    script = script_after(lose_the_last, target, "loop", (*steps, *more, Later("c12", ms=3)))
    assert all(call in script for call in calls), script
    assert "promisecheck" not in script
    assert_passes(script, TESTS)


def test_the_script_for_a_hang_ends_though_a_distant_timer_is_left():
    assert_passes(script_after(lambda trace: [Hung()], "node", "loop", EVERY_STEP), TESTS)


def test_a_stall_between_two_calls_does_not_fail_a_script(tmp_path, monkeypatch):
    def swap(trace):
        return [*trace[:2], trace[3], trace[2], *trace[4:]]

    monkeypatch.chdir(tmp_path)
    mutant(TARGETS / "loop.py", tmp_path)
    script = script_after(swap, "loop.py", "loop", (Later("c1", ms=3), Later("c2", ms=1)))
    stall = "        return entry.cancel", "        self.time += 0.005\n        return entry.cancel"
    mutant(TARGETS / "loop.py", tmp_path, stall)
    assert "loop.timers-by-deadline" in script
    assert_passes(script, tmp_path)


@pytest.mark.parametrize(
    ("rule", "suffix", "edit", "program"),
    [
        (
            "loop.cancelled-never-runs",
            ".py",
            ("if self in self.queue:", "if self in self.queue[:2]:"),
            (Many("c1", 8, keep=4),),
        ),
        (
            "loop.callbacks-run",
            ".cjs",
            ("ms === Infinity", "ms === Infinity || ms === 2"),
            (Later("c1", ms=2),),
        ),
        (
            "loop.error-is-isolated",
            ".cjs",
            ("onError(error);", "throw new Error('of its own');"),
            (Later("c1", throws="error"),),
        ),
    ],
    ids=["one of many", "a refused call", "an uncaught error"],
)
def test_a_script_shows_a_rarer_failure(rule, suffix, edit, program, tmp_path):
    assert_catches(rule, TARGETS / f"loop{suffix}", [edit], tmp_path, program)


def test_every_rule_has_an_example_in_both_languages():
    python, javascript = examples_in("loop")
    assert all(ast.parse(each.code) and each.events for each in python.values())
    assert javascript["loop.never-early"].code == 'setTimeout(() => log.push("c1 runs"), 5);'
    assert [rule for rule, each in javascript.items() if each.language == "python"] == [
        "loop.posts-run-on-loop"
    ]


def test_a_refused_call_is_a_difference(tmp_path):
    refusals = (
        ('"infinite_delay": "never"', '"infinite_delay": "refused"'),
        ("self.time + seconds", "self.time + seconds + 0 * int(seconds)"),
        ('"late_cancel": "ignored"', '"late_cancel": "raises"'),
        ("if self in self.queue:", "if True:"),
    )
    strict = mutant(TARGETS / "loop.py", tmp_path, *refusals)
    done = command("diff", strict, TARGETS / "loop.py", "--programs", 1)
    assert "is set, and the call throws" in done.stdout
    assert "is cancelled, and the call throws" in done.stdout
