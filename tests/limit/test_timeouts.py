"""Going idle fires no timeout of a library's own, and that excuses no fault."""

import pytest

from harness import assert_fails, assert_passes
from layer_support import search
from limit.faults import ENQUEUE, FAULTS, RING
from limit.judging import sample
from promisecheck import targets
from promisecheck.reports.reproducers.reproducer import write_reproducer
from support import TESTS, check, mutant, open_driver

START = "    attempt(task).then(\n"
BY_TIMER = "const later = (code) => code();", "const later = (code) => setTimeout(code, 50);"
GIVE_UP = 'reject(new Error("timeout"))'
# All but the interval are never cleared.
TIMEOUTS = {
    "running": (START, f"setTimeout(() => {GIVE_UP}, MS);{START}"),
    "waiting": (ENQUEUE, f"{ENQUEUE} if (active === n) setTimeout(() => {GIVE_UP}, MS);"),
    "frees the slot": (START, f"setTimeout(release, MS);{START}"),
    "tries again": (START, f"setTimeout(() => attempt(task).catch(() => {{}}), MS);{START}"),
    "polls the time": (
        START,
        f"""const end = Date.now() + 3000;
        const poll = setInterval(() => Date.now() > end && {GIVE_UP}, MS);
        attempt(task).finally(() => clearInterval(poll)).then(\n""",
    ),
}


def timeout(kind, ms):
    old, new = TIMEOUTS[kind]
    return old, new.replace("MS", str(ms))


@pytest.mark.parametrize("kind", TIMEOUTS)
def test_a_timeout_is_found_and_held_back(kind, tmp_path):
    found = sample(mutant(RING, tmp_path, timeout(kind, 20)), 10)
    assert (found.timeout_ms, found.broken) == (20, set())


def test_shorter_timers_still_fire(tmp_path):
    found = sample(mutant(RING, tmp_path, BY_TIMER, timeout("running", 3000)), 10)
    assert (found.timeout_ms, found.broken) == (3000, set())


@pytest.mark.parametrize(
    ("edits", "rule"),
    [
        ([(START, f"{GIVE_UP};{START}")], "waits-for-tasks"),
        ([(START, f"setImmediate(() => {GIVE_UP});{START}")], "waits-for-tasks"),
        ([timeout("running", 0)], "waits-for-tasks"),
        ([BY_TIMER, *FAULTS["limit.never-exceeded"].edits], "never-exceeded"),
    ],
    ids=["no timer", "an immediate", "no delay", "the scheduler's timer"],
)
def test_a_fault_is_not_taken_for_a_timeout(edits, rule, tmp_path):
    found = sample(mutant(RING, tmp_path, *edits), 0)
    assert found.timeout_ms is None
    assert rule in found.broken


def test_a_script_holds_the_timeout_back_too(tmp_path, monkeypatch):
    """On real time the timer would free the slot that the fault loses."""
    monkeypatch.chdir(tmp_path)
    rule, frees = "limit.failure-frees-slot", timeout("frees the slot", 5)
    name = mutant(RING, tmp_path, frees, *FAULTS[rule].edits).name
    finding = search(name, "limit", 1, until=lambda found: rule in found)[rule]
    with open_driver(name, finding.layer) as driver:
        script = write_reproducer(finding, targets.resolve(name), driver.hello()).script
    assert_fails(script, tmp_path)
    mutant(RING, tmp_path, frees)
    assert_passes(script, tmp_path)


@pytest.mark.releases
@pytest.mark.parametrize("ms", [20, 3000, 5000])
def test_p_queue_passes_with_a_timeout(ms, tmp_path):
    (adapter := tmp_path / "adapter.mjs").write_text(
        f"""import PQueue from "{TESTS}/node_modules/p-queue/dist/index.js";
        export function limiter(concurrency) {{
          const queue = new PQueue({{ concurrency, timeout: {ms} }});
          return (task) => queue.add(task);
        }}"""
    )
    run = check(adapter, "--layer", "limit", "--programs", 300)
    assert run.status == 0, run.output
    assert (f"a timer of {ms:,} ms" in " ".join(run.report["notes"])) == (ms < 5000)
