"""The steps of the limit layer, whose tasks end when the program says so."""

from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from typing import Any

from ..run import Run, Step
from ..show import runs
from ..values import limits_on_raising

Code = Callable[[], Any]
Settle = Callable[[Any], object]


class State:
    def __init__(self) -> None:
        self.tasks: dict[str, Task] = defaultdict(Task)
        self.floods: dict[str, Flood] = {}
        self.calls: dict[str, Any] = {}
        self.over = False
        """From now on, whatever happens is the adapter clearing up."""


def features(api: Any) -> list[str]:
    return limits_on_raising(api) + (["cancel"] if hasattr(api, "cancel") else [])


def log(run: Run, event: str, **fields: object) -> None:
    if not run.state.over:
        run.log(event, **fields)


def perform_body(run: Run, owner: Step) -> None:
    if "body" in owner and not run.state.over:
        run.attempt(run.perform, owner["body"])


def after_jobs(run: Run, jobs: int, code: Code) -> None:
    future, resolve, _ = run.api.deferred()
    then = partial(after_jobs, run, jobs - 1, code) if jobs > 1 else code
    run.api.observe(future, lambda _: then(), lambda _: None)
    resolve(None)


def items_of(show: Callable[[object], str], state: str, value: Any) -> list[str] | None:
    """Spell each result of a batch, if it gave a list."""

    def spelt(item: Any) -> str:
        is_error = getattr(item, "is_error", None)
        if is_error is False:
            return f"value {show(item.value)}"
        return f"error {show(item.error)}" if is_error is True else show(item)

    is_list = state == "fulfilled" and isinstance(value, list | tuple)
    return list(map(spelt, value)) if is_list else None


def log_outcome(run: Run, step: Step, future: Any) -> None:
    def record(state: str, value: object) -> None:
        items = items_of(run.show, state, value) if step["step"] == "batch" else None
        shown = run.show(value) if items is None else ""
        log(run, "settled", call=step["id"], state=state, items=items, value=shown)
        perform_body(run, step)

    run.state.calls[step["id"]] = future
    run.api.observe(future, partial(record, "fulfilled"), partial(record, "rejected"))


class Task:
    def __init__(self) -> None:
        self.called = False
        self.ending: Step | None = None
        self.sharers: list[str] = []
        """The names of the tasks that end with this one's future, while that is pending."""
        self.may_be_cancelled = False
        """The target can cancel the future, and no news of any outcome has reached us."""

    def start(self, run: Run, task: Step) -> Any:
        log(run, "started", task=task["name"])
        if self.called:
            return run.api.deferred()[0]
        self.called, self.ending = True, task.get("ending", self.ending)
        perform_body(run, task)
        twin = run.state.tasks.get(task.get("twin"))
        if not self.ending and twin and twin.sharers:
            twin.sharers.append(task["name"])
            return twin.future
        self.future, self._resolve, self._reject = run.api.deferred()
        self.sharers = [task["name"]]
        if self.ending:
            self.end(run, self.ending)
        elif hasattr(run.api, "cancel"):
            self.may_be_cancelled = True
            on_failure = partial(self.notice_failure, run, task["name"])
            run.api.observe(self.future, self.notice_value, on_failure)
        return self.future

    def end(self, run: Run, ending: Step) -> None:
        """Now if it is running, and otherwise as soon as it starts."""
        self.ending = self.ending or ending
        sharers, self.sharers = self.sharers, []
        if not sharers:
            return
        for name in sharers:
            log(run, "ended", task=name, **self.ending)
        how, value = self.ending["how"], run.get(self.ending["value"])
        if how == "throw":
            raise run.api.exception_for(value)
        try:
            if how == "cancel":
                run.api.cancel(self.future)
            else:
                (self._resolve if how == "ok" else self._reject)(value)
        except Exception:
            if not self.may_be_cancelled:  # A cancelled future may refuse to be settled.
                raise

    def notice_value(self, value: object) -> None:
        self.may_be_cancelled = False

    def notice_failure(self, run: Run, name: str, error: object) -> None:
        self.may_be_cancelled, ending = False, self.ending
        if not ending or (ending["how"] != "cancel" and error is not run.get(ending["value"])):
            self.sharers = []
            log(run, "interrupted", task=name)


def function_of(run: Run, task: Step) -> Code:
    return lambda: run.state.tasks[task["name"]].start(run, task)


class Numbered(Exception):
    """How a task of a flood fails, as some libraries take only exceptions for reasons."""


class Flood:
    """Many tasks under one limit, numbered from 1, which keep a tally in place of a log."""

    def __init__(self, run: Run, step: Step) -> None:
        self.run, self.name, self.kind, self.pace = run, step["id"], step["kind"], step.get("pace")
        n, size = step["n"], step["size"]
        self.failing = step.get("failing", False)
        self.odd_one = size if step.get("last_differs") else None
        self.size = self.starts = self.ends = self.released = 0
        self.seen: dict[str, Any] = {"peak": 0, "pending": 0, "failed": False, "threw": False}
        self.started: list[tuple[int, int]] = []
        """The first and the last number of each run of starts."""
        self.outcomes: list[str] = []
        """One for each call."""
        self.held: deque[Code] = deque()
        """Ways to end the running tasks that wait to be released."""
        if self.kind == "limiter":
            self.limit = run.api.limiter(n)
            self.refill(size)
        else:
            self.watch(getattr(run.api, self.kind)(self.tasks(size), *([n] if n else [])))

    def refill(self, size: int) -> None:
        for task in self.tasks(size):
            self.watch(self.limit(task))

    def release(self, count: int | None, newest_first: bool) -> None:
        count = max(0, count or self.size - self.released)
        self.released += count
        take = self.held.pop if newest_first else self.held.popleft
        for end in [take() for _ in range(min(count, len(self.held)))]:
            end()

    def tally(self) -> "Flood":
        counts = {"waiting": self.size - self.starts, "running": self.starts - self.ends}
        so_far = {"started": self.started[:], "outcomes": runs(self.outcomes)}
        self.run.log("tallied", flood=self.name, **counts, **so_far, **self.seen)
        return self

    def tasks(self, count: int) -> list[Code]:
        first, self.size = self.size + 1, self.size + count
        return [partial(self.start, number) for number in range(first, first + count)]

    def start(self, number: int) -> Any:
        # First, so that a stack that overflows here spares the tally.
        future, resolve, reject = self.run.api.deferred()
        follows = self.started and self.started[-1][1] == number - 1
        self.started.append((self.started.pop()[0] if follows else number, number))
        self.starts += 1
        if self.starts - self.ends > self.seen["peak"]:
            self.seen["peak"] = self.starts - self.ends
        if self.starts > self.released:
            self.held.append(partial(self.end, number, resolve, reject))
        elif self.pace == "next_job":
            after_jobs(self.run, 1, partial(self.end, number, resolve, reject))
        else:
            self.end(number, resolve, self.throw if self.pace == "throw" else reject)
        return future

    def end(self, number: int, resolve: Settle, reject: Settle) -> None:
        self.ends += 1
        if self.failing != (number == self.odd_one):
            self.seen["failed"] = True
            reject(Numbered(number))
            return
        try:
            resolve(number)
        except Exception:
            # `parallel` may have cancelled this future when another failed, and now it refuses.
            may_cancel = self.kind == "parallel" and hasattr(self.run.api, "cancel")
            if not (may_cancel and self.seen["failed"]):
                raise

    def throw(self, error: Numbered) -> None:
        self.seen["threw"] = True
        raise error

    def watch(self, future: Any) -> None:
        index = len(self.outcomes)
        self.outcomes.append(f"pending {index + 1}")
        self.seen["pending"] += 1
        on_value = partial(self.record, index, "fulfilled")
        self.run.api.observe(future, on_value, partial(self.record, index, "rejected"))

    def record(self, index: int, state: str, value: object) -> None:
        items = None if self.kind == "limiter" else items_of(self.show, state, value)
        shown = self.show(value) if items is None else f"[{runs(items)}]"
        self.outcomes[index] = f"{state} {shown}"
        self.seen["pending"] -= 1

    def show(self, value: object) -> str:
        return str(value) if type(value) in (int, Numbered) else self.run.show(value)


def limiter(run: Run, step: Step) -> None:
    run.log("opened", limiter=step["id"], n=step["n"])
    run.values.bind(step["id"], run.api.limiter(step["n"]))


def submit(run: Run, step: Step) -> None:
    run.log("submitted", call=step["id"], limiter=step["limiter"], task=step["task"]["name"])
    log_outcome(run, step, run.get(step["limiter"])(function_of(run, step["task"])))


def batch(run: Run, step: Step) -> None:
    kind, n, tasks = step["kind"], step["n"], step.get("tasks", ())
    functions = [function_of(run, task) for task in tasks]
    remaining = iter(functions)
    one_function = [lambda: next(remaining, functions[-1])()] * len(tasks)
    given = one_function if step.get("one_function") else functions
    run.log("batched", call=step["id"], kind=kind, n=n, tasks=[task["name"] for task in tasks])
    log_outcome(run, step, getattr(run.api, kind)(given, *([n] if n else [])))


def cancel(run: Run, step: Step) -> None:
    future = run.state.calls[step["call"]]
    run.log("cancelled", call=step["call"])
    run.api.cancel(future)


def abandon(run: Run, step: Step) -> None:
    _, _, reject = run.api.deferred()
    reject(Exception())


def flood(run: Run, step: Step) -> None:
    shape = {name: value for name, value in step.items() if name not in ("step", "id", "pace")}
    run.log("flooded", flood=step["id"], **shape)
    run.state.floods[step["id"]] = Flood(run, step)


def release(run: Run, step: Step) -> None:
    run.state.floods[step["flood"]].tally().release(step.get("count"), "newest_first" in step)


STEPS: dict[str, Callable[[Run, Step], None]] = {
    "limiter": limiter,
    "submit": submit,
    "batch": batch,
    "finish": lambda run, step: run.state.tasks[step["task"]].end(run, step["ending"]),
    "cancel": cancel,
    "soon": lambda run, step: after_jobs(run, step["jobs"], partial(perform_body, run, step)),
    "abandon": abandon,
    "flood": flood,
    "refill": lambda run, step: run.state.floods[step["flood"]].tally().refill(step["size"]),
    "release": release,
}


def finish(run: Run) -> None:
    for each in run.state.floods.values():
        each.tally()
    run.state.over, run.watches_reports = True, False
