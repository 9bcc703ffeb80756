"""The monitor reads a flood's runs, and a script in Python shows what it found."""

import msgspec
import pytest

from harness import assert_catches
from limit.faults import CANCELLABLE, RING
from promisecheck.layers.limit.steps import Flood, Release
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import Idle
from promisecheck.model.rule import Profile
from promisecheck.model.scope import Scope

LAYER = LAYERS["limit"]
SCOPE = Scope(Profile.STANDARD, frozenset(), frozenset())
DONE = {"waiting": 0, "running": 0, "peak": 1, "pending": 0, "failed": False, "threw": False}


def verdict(flood, tally):
    events = [
        {"event": "flooded", "flood": "p1", "kind": "limiter", "n": 1, "size": 5, **flood},
        {"event": "idled"},
        {"event": "tallied", "flood": "p1", **DONE, **tally},
    ]
    violations = LAYER.judge((), msgspec.convert(events, list[LAYER.event_type]), SCOPE).violations
    return [(each.rule.id, each.observation.words()[1]) for each in violations]


@pytest.mark.parametrize(
    ("flood", "outcomes", "observed"),
    [
        ({}, "fulfilled 1..2, fulfilled 4, fulfilled 4..5", "call 3 of p1 fulfilled with 4"),
        ({}, "fulfilled 1..4, rejected 5", "call 5 of p1 rejected with 5"),
        ({}, "fulfilled 1, rejected RangeError", "call 2 of p1 rejected with RangeError"),
        ({"last_differs": True}, "fulfilled 1..5", "call 5 of p1 fulfilled with 5"),
        ({"last_differs": True}, "fulfilled 1..4, rejected 5..9", "call 6 of p1 rejected with 6"),
        ({"last_differs": True}, "fulfilled 1..4, rejected 5, fulfilled 6..9", None),
        ({"failing": True}, "rejected 1, pending 2..3, rejected 4, …", None),
    ],
)
def test_the_first_wrong_call_is_found_among_runs(flood, outcomes, observed):
    expected = [("limit.passes-outcome", observed)] if observed else []
    assert verdict(flood, {"outcomes": outcomes}) == expected


@pytest.mark.parametrize(
    ("tally", "rule"),
    [
        ({"started": [[1, 3], [2, 2], [4, 5]]}, "starts-once"),
        ({"started": [[1, 2], [4, 5], [3, 3]]}, "starts-in-order"),
        ({"repeated": 2}, "starts-once"),
        ({"overtaken": 3}, "starts-in-order"),
        ({"wrong": "fulfilled with 4 for task 3"}, "passes-outcome"),
    ],
)
def test_a_tally_counts_with_runs_or_with_a_drivers_own_findings(tally, rule):
    assert [found for found, _ in verdict({}, tally)] == [f"limit.{rule}"]


ATTEMPT, RELEASE = "work = attempt(task)", "free += 1"


@pytest.mark.parametrize(
    ("source", "rule", "edit", "flood"),
    [
        (RING, "starts-once", ("attempt(task).then(", "task(), attempt(task).then("), {}),
        (CANCELLABLE, "starts-once", (ATTEMPT, f"task(); {ATTEMPT}"), {}),
        (CANCELLABLE, "starts-in-order", ("popleft()", "pop()"), {"kind": "parallel"}),
        (CANCELLABLE, "never-exceeded", ("deque(), n,", "deque(), n + 1,"), {"n": 2}),
        (CANCELLABLE, "no-idle-slot", (RELEASE, "pass"), {"pace": "next_job"}),
        (CANCELLABLE, "passes-outcome", ("work.value)", "None)"), {"last_differs": True}),
        (CANCELLABLE, "results-in-input-order", ("not left", "left < 0"), {"kind": "gather"}),
        (
            CANCELLABLE,
            "throw-is-failure",
            ("error=call.value", "error=None"),
            {"kind": "gather", "failing": True, "pace": "throw"},
        ),
    ],
)
def test_a_small_flood_has_a_script(source, rule, edit, flood, tmp_path):
    step = Flood("p1", **{"kind": "limiter", "n": 1, "size": 9} | flood)
    assert_catches(f"limit.{rule}", source, [edit], tmp_path, (step, Idle(), Release("p1")))
