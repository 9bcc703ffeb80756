"""For each rule, a correct implementation and the edits that make it break that rule."""

from pathlib import Path
from typing import NamedTuple

from support import TARGETS

RING = TARGETS / "limit.cjs"
SEMAPHORE = TARGETS / "semaphore.cjs"
GROUPING = TARGETS / "grouping.cjs"
CANCELLABLE = TARGETS / "cancellable_limit.py"


class Fault(NamedTuple):
    source: Path
    edits: list[tuple[str, str]]


def ring(*edits):
    return Fault(RING, list(zip(edits[::2], edits[1::2], strict=True)))


def cancellable(old, new):
    return Fault(CANCELLABLE, [(old, new)])


STORE = "results[index] = result;"
RELEASE = "active--;\n"
ENQUEUE = "queue.push({ task, resolve, reject });"
WORKERS = "for (let slot = 0; slot < n; slot++)"
RECORD = "(error) => ({ isError: true, error })"
STATE = "let active = 0;"
REJECT = 'future.settle("rejected", call.value)'
GROUP = "new AggregateError(errors)"
CANCELS_SIBLINGS = REJECT, f"{REJECT}\n            future.on_cancel()"

FAULTS = {
    "limit.never-exceeded": ring("while (active < n", "while (active <= n"),
    "limit.no-idle-slot": ring("else later(work);", "else if (left % n === 0) later(work);"),
    "limit.starts-in-order": ring(
        "start(queue.shift());",
        "start(queue.items[(queue.head + --queue.length) % queue.items.length]);",
    ),
    "limit.starts-once": ring(
        "attempt(tasks[index])", "(index === 1 && attempt(tasks[1]), attempt(tasks[index]))"
    ),
    "limit.waits-for-tasks": ring("--left === 0", "--left === 0 || index === tasks.length - 1"),
    "limit.passes-outcome": ring("resolve(value);", "resolve(value ?? undefined);"),
    "limit.results-in-input-order": ring(STORE, "results[tasks.length - left] = result;"),
    "limit.empty-input": ring("if (!left) resolve(results);", ""),
    "limit.failure-rejects": ring(
        "reject(error);\n        }", "if (left === 1) reject(error);\n        }"
    ),
    "limit.gather-records-errors": ring(RECORD, "(error) => ({ isError: !!error, error })"),
    "limit.failure-frees-slot": ring("release(true);", ""),
    "limit.holds-after-failure": ring(RELEASE, "active -= _failed ? 2 : 1;\n"),
    "limit.throw-is-failure": ring("attempt(tasks[index])", "tasks[index]()"),
    "limit.no-stray-rejection": ring(
        "stopped = true;", "if (stopped) throw error;\nstopped = true;"
    ),
    "limit.no-stray-rejection-when-full": ring(
        "reject(reason);", "reject(reason);\nif (queue.length) Promise.reject(reason);"
    ),
    "limit.never-throws": ring(
        ENQUEUE, ENQUEUE + "if (n === 3 && queue.length === 2) setTimeout(() => queue.x());"
    ),
    "limit.many-tasks": ring("this.length--;", "this.length -= this.length === 200 ? 2 : 1;"),
    "limit.failures-in-a-group": Fault(GROUPING, [(GROUP, "new AggregateError([errors[0]])")]),
    "limit.default-limit": ring("DEFAULT_LIMIT = 5", "DEFAULT_LIMIT = 6"),
    "limit.unstarted-as-declared": ring("stopped = true;", ""),
    "limit.siblings-as-declared": cancellable(*CANCELS_SIBLINGS),
    "limit.cancel-keeps-slots": cancellable(
        "if future.state:  # Cancelled while it waited.\n",
        "if future.state:\n                free -= 1\n",
    ),
    "limit.cancel-never-hangs": cancellable(
        "future.settle(work.state, work.value)",
        "isinstance(work.value, Cancelled) or future.settle(work.state, work.value)",
    ),
    "limit.cancel-loses-no-result": cancellable(
        'if call.state == "rejected" and not collects:',
        'if call.state == "rejected" and not collects and type(call.value) is not Cancelled:',
    ),
    "limit.cancel-spares-others": cancellable(
        "future.on_cancel = partial(cancel, work)",
        "for other, _ in [(future, None), *waiting]:\n                other.on_cancel = partial(cancel, work)",
    ),
    "limit.gather-survives-cancel": cancellable(
        "and not collects:", "and (not collects or type(call.value) is Cancelled):"
    ),
}

SUBTLE = {
    "grows without unwrapping": ring("...items.slice(head), ...items.slice(0, head)", "...items"),
    "grows without unwrapping past 64": ring(
        "[...items.slice(head), ...items.slice(0, head),",
        "[...(items.length > 64 ? items : [...items.slice(head), ...items.slice(0, head)]),",
    ),
    "newcomer takes a slot that is freed in this job": ring(
        "const later = (code) => code();",
        "const later = (code) => queueMicrotask(code);",
        ENQUEUE,
        "if (active < n) return start({ task, resolve, reject });" + ENQUEUE,
    ),
    "slot counted after the task is called": ring(
        "if (pumping) return;",
        "",
        "active++;\n    attempt(task).then(",
        "const work = attempt(task);\nactive++;\nwork.then(",
    ),
    "call from inside a task jumps the queue": ring(
        ENQUEUE, "if (pumping && queue.length) return start({ task, resolve, reject });" + ENQUEUE
    ),
    "two ends in one turn free one slot": ring(
        STATE,
        STATE + "let busy = false;",
        RELEASE,
        "if (busy && n > 2 && _failed) return;\nbusy = true;\nqueueMicrotask(() => { busy = false; });\nactive--;\n",
    ),
    "drained after a failure, it has a slot too many": ring(
        RELEASE, "active--;\nif (_failed && !active && !queue.length && n > 1) active--;\n"
    ),
    "third failure in a row leaks": ring(
        STATE,
        STATE + "let run = 0;",
        RELEASE,
        "run = _failed ? run + 1 : 0;\nif (run !== 3) active--;\n",
    ),
    "running promises kept in a set": ring(
        STATE,
        STATE + "const running = new Set();",
        "active++;\n    attempt(task).then(",
        "const work = attempt(task);\nrunning.add(work);\nactive = running.size;\n"
        "const gone = () => { running.delete(work); active = running.size; };\nwork.then(gone, gone);\nwork.then(",
        RELEASE,
        "",
    ),
    "place found by the function": ring(STORE, "results[tasks.indexOf(tasks[index])] = result;"),
    "array values flattened": ring(
        "resolve(results);\n        else", "resolve(results.flat());\n        else"
    ),
    "undefined left out of a long list": ring(
        STORE, "results[index] = result === undefined && index > 8 ? null : result;"
    ),
    "queued task throws null": ring(
        "return Promise.reject(error);", "return Promise.reject(error ?? new Error());"
    ),
    "32 slots at most": ring(WORKERS, "for (let slot = 0; slot < Math.min(n, 32); slot++)"),
    "gather of 173": ring(STORE, "results[onError && tasks.length === 173 ? 0 : index] = result;"),
    "index in a byte": ring(STORE, "results[index & 255] = result;"),
    "late failure of a long parallel is lost": ring(
        "if (onError) return",
        "if (!onError && index >= 64) return store(error);\nif (onError) return",
    ),
    "failure among many successes misplaced": ring(
        "if (onError) return",
        "if (onError && index > 32 && results[0]?.isError === false) return store(onValue(error));\nif (onError) return",
    ),
    "cursor shared by all calls": ring(
        "    let next = 0;\n", "    next = 0;\n", "class Ring", "let next;\nclass Ring"
    ),
    "results reused by the next call": ring(
        "new Array(tasks.length);",
        "spare.length === tasks.length ? spare : new Array(tasks.length);",
        "if (--left === 0) resolve(results);",
        "if (--left === 0) resolve((spare = results));",
        "class Ring",
        "let spare = [];\nclass Ring",
    ),
    "third use after draining": ring(
        STATE,
        STATE + "let drains = 0;",
        RELEASE,
        "active--;\nif (!active && !queue.length && ++drains === 3) active++;\n",
    ),
    "hundredth task leaks": ring(
        STATE, STATE + "let done = 0;", RELEASE, "if (++done !== 100) active--;\n"
    ),
    "last task throws while three others run": ring(
        "attempt(tasks[index])",
        "(index === tasks.length - 1 && index >= n && left === 4 && onError ? tasks[index]() : attempt(tasks[index]))",
    ),
    "default only of gather": ring(
        "gather = (tasks, n = DEFAULT_LIMIT)", "gather = (tasks, n = 4)"
    ),
}

# The rule that each breaks, and where in a default search to start looking for it. A place that
# the generator has outgrown only makes the test slower.
CAUGHT_BY = {
    "grows without unwrapping": ("limit.many-tasks", 16),
    "grows without unwrapping past 64": ("limit.many-tasks", 3997),
    "newcomer takes a slot that is freed in this job": ("limit.starts-in-order", 427),
    "slot counted after the task is called": ("limit.never-exceeded", 427),
    "call from inside a task jumps the queue": ("limit.starts-in-order", 427),
    "two ends in one turn free one slot": ("limit.throw-is-failure", 449),
    "drained after a failure, it has a slot too many": ("limit.holds-after-failure", 599),
    "third failure in a row leaks": ("limit.failure-frees-slot", 434),
    "running promises kept in a set": ("limit.holds-after-failure", 519),
    "place found by the function": ("limit.throw-is-failure", 481),
    "array values flattened": ("limit.results-in-input-order", 157),
    "undefined left out of a long list": ("limit.results-in-input-order", 706),
    "queued task throws null": ("limit.throw-is-failure", 281),
    "32 slots at most": ("limit.many-tasks", 3610),
    "gather of 173": ("limit.many-tasks", 4056),
    "index in a byte": ("limit.many-tasks", 3429),
    "late failure of a long parallel is lost": ("limit.many-tasks", 3720),
    "failure among many successes misplaced": ("limit.many-tasks", 3636),
    "cursor shared by all calls": ("limit.starts-once", 438),
    "results reused by the next call": ("limit.gather-records-errors", 1120),
    "third use after draining": ("limit.failure-frees-slot", 698),
    "hundredth task leaks": ("limit.many-tasks", 3427),
    "last task throws while three others run": ("limit.no-stray-rejection-when-full", 1268),
    "default only of gather": ("limit.default-limit", 434),
}
