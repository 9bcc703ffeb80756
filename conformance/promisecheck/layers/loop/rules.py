"""The rules of the loop layer."""

from typing import Any

from promisecheck.layers.loop.steps import Cancel, Forever, Job, Later, Post, Soon, Spin
from promisecheck.model.program import Idle, Step
from promisecheck.model.rule import Rule

_HTML = "HTML, event loop processing model"
_NODE = "Node.js, Timers"
_SPEC = "this specification"


def _rule(name: str, claim: str, source: str, *example: Step, **options: Any) -> Rule:
    return Rule(f"loop.{name}", claim, source, example, **options)


CALLBACKS_RUN = _rule(
    "callbacks-run",
    "Every callback that is set and not cancelled runs.",
    _SPEC,
    Later("c1", (Later("c2"),)),
)
RUNS_ONCE = _rule("runs-once", "No callback runs twice.", _SPEC, Later("c1"))
GETS_ARGUMENTS = _rule(
    "gets-its-arguments",
    "A callback is called with just the arguments that it was set with.",
    _NODE,
    Later("c1", arguments=2),
)
RUNS_TO_COMPLETION = _rule(
    "runs-to-completion",
    "A callback starts only when no other code of the program is running.",
    _HTML,
    Later("c1", (Later("c2"),)),
)
JOBS_FIRST = _rule(
    "jobs-first",
    "The jobs that a callback queues, and those that they queue, run before the next callback.",
    _HTML,
    *(Later("c1", (Job("c2", (Job("c3"),)),)), Later("c4")),
    needs=("job",),
    optional=True,
)
IMMEDIATES_IN_ORDER = _rule(
    "immediates-in-order",
    "Immediates run in the order in which they were set.",
    _NODE,
    *(Soon("c1"), Soon("c2")),
    needs=("soon",),
)
NEVER_EARLY = _rule(
    "never-early",
    "A timer does not fire before its delay has passed, less the declared resolution.",
    _NODE,
    Later("c1", ms=5),
)
EQUAL_DELAYS_IN_ORDER = _rule(
    "equal-delays-in-order",
    "Timers of equal delay fire in the order in which they were set.",
    "HTML, timer initialization steps",
    *(Later("c1", ms=1), Later("c2", ms=1)),
)
TIMERS_BY_DEADLINE = _rule(
    "timers-by-deadline",
    "Where that order is declared, the timer with the earlier deadline fires first.",
    _SPEC,
    *(Later("c1", ms=3), Later("c2", ms=1)),
    needs=("deadline_order",),
    optional=True,
)
INFINITE_DELAY = _rule(
    "infinite-delay-as-declared",
    "A timer with an infinite delay never fires, fires at once or is refused, as declared.",
    _SPEC,
    Forever("c1"),
    needs=("infinite_delay",),
    optional=True,
)
CANCELLED_NEVER_RUNS = _rule(
    "cancelled-never-runs",
    "A cancelled callback does not run, even if it was already due in the same turn.",
    _NODE,
    *(Later("c1", (Cancel("c2"),)), Later("c2", arguments=1)),
)
CANCEL_SPARES_OTHERS = _rule(
    "cancel-spares-others",
    "Cancelling a callback takes no other with it.",
    _SPEC,
    *(Later("c1"), Later("c2"), Cancel("c1")),
    last_resort=True,
)
LATE_CANCEL = _rule(
    "late-cancel-is-harmless",
    "Cancelling too late, or twice, affects no callback; it returns or throws, as declared.",
    _SPEC,
    *(Later("c1"), Idle(), Later("c2"), Cancel("c1")),
    last_resort=True,
)
ERROR_IS_ISOLATED = _rule(
    "error-is-isolated",
    "When a callback throws, the loop goes on and the other callbacks run.",
    _HTML,
    *(Later("c1", throws="error"), Later("c2")),
    last_resort=True,
)
ERROR_IS_REPORTED = _rule(
    "error-is-reported",
    "What a callback throws is reported, once.",
    _HTML,
    Later("c1", throws="error"),
)
LOOPS_INTERLEAVE = _rule(
    "loops-interleave",
    "A callback that keeps setting itself again does not starve another that is due.",
    _SPEC,
    *(Spin("c1", "later"), Spin("c2", "later")),
)
POSTS_RUN_ON_LOOP = _rule(
    "posts-run-on-loop",
    "A callback handed over by another thread runs on the loop's thread.",
    _SPEC,
    Post("c1"),
    needs=("from_thread",),
    optional=True,
)
