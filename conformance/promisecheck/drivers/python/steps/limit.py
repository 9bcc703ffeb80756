"""The steps of the limit layer, whose tasks end when the program says so."""

from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from typing import Any

from ..run import Action, Run, Step
from ..show import runs

Settle = Callable[[Any], object]


def errors_in(group: Any) -> list[Any] | None:
    """Those of a group and of the groups in it. Libraries had such classes before Python did."""
    if not isinstance(getattr(group, "exceptions", None), list | tuple):
        return None
    found = ((error, errors_in(error)) for error in group.exceptions)
    return [each for error, inner in found for each in ([error] if inner is None else inner)]


def items_of(show: Callable[[object], str], state: str, value: Any) -> list[str] | None:
    """Spell each result of a batch, if it gave a list, or each error, if it gave a group."""

    def spelt(item: Any) -> str:
        is_error = getattr(item, "is_error", None)
        if is_error is False:
            return f"value {show(item.value)}"
        return f"error {show(item.error)}" if is_error is True else show(item)

    items = value if state == "fulfilled" else errors_in(value)
    return list(map(spelt, items)) if isinstance(items, list | tuple) else None


class Task:
    future: Any

    def __init__(self) -> None:
        self.called = False
        self.owner: str | None = None
        self.ending: Step | None = None
        self.sharers: list[str] = []
        """The names of the tasks that end with this one's future, while that is pending."""
        self.may_be_cancelled = False
        """The target can cancel the future, and no news of any outcome has reached us."""

    def start(self, run: "LayerRun", task: Step) -> Any:
        run.note("started", task=task["name"])
        if self.called:
            return run.api.deferred()[0]
        self.called, self.ending = True, task.get("ending", self.ending or run.last_ending)
        run.perform_body(task)
        twin = run.tasks.get(task.get("twin", ""))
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

    def end(self, run: "LayerRun", ending: Step) -> None:
        """Now if it is running, and otherwise as soon as it starts."""
        self.ending = self.ending or ending
        sharers, self.sharers = self.sharers, []
        if not sharers:
            return
        for name in sharers:
            run.note("ended", task=name, **self.ending)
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

    def notice_failure(self, run: "LayerRun", name: str, error: object) -> None:
        self.may_be_cancelled, ending = False, self.ending
        if not ending or (ending["how"] != "cancel" and error is not run.get(ending["value"])):
            self.sharers = []
            run.note("interrupted", task=name)


class Numbered(Exception):
    """How a task of a flood fails, as some libraries take only exceptions for reasons."""


class Flood:
    """Many tasks under one limit, numbered from 1, which keep a tally in place of a log."""

    def __init__(self, run: "LayerRun", step: Step) -> None:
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
        self.held: deque[Action] = deque()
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

    def tasks(self, count: int) -> list[Action]:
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
            self.run.after_jobs(1, partial(self.end, number, resolve, reject))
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
        self.run.watch(future, partial(self.record, index))

    def record(self, index: int, state: str, value: object) -> None:
        items = None if self.kind == "limiter" else items_of(self.show, state, value)
        group = "a group of " if state == "rejected" else ""
        shown = self.show(value) if items is None else f"{group}[{runs(items)}]"
        self.outcomes[index] = f"{state} {shown}"
        self.seen["pending"] -= 1

    def show(self, value: object) -> str:
        return str(value) if type(value) in (int, Numbered) else self.run.show(value)


class LayerRun(Run):
    @classmethod
    def features(cls, api: Any) -> list[str]:
        return super().features(api) + ["cancel_owner"] * hasattr(api, "cancel")

    def set_up(self) -> None:
        self.tasks: dict[str, Task] = defaultdict(Task)
        self.floods: dict[str, Flood] = {}
        self.calls: dict[str, Any] = {}
        self.over = False
        """From now on, whatever happens is the adapter clearing up."""
        self.last_ending: Step | None = None
        """Once it is set, any task that starts ends so."""

    def note(self, event: str, **fields: object) -> None:
        if not self.over:
            self.log(event, **fields)

    def perform_body(self, owner: Step) -> None:
        if "body" in owner and not self.over:
            self.attempt(self.perform, owner["body"])

    def after_jobs(self, jobs: int, code: Action) -> None:
        future, resolve, _ = self.api.deferred()
        then = partial(self.after_jobs, jobs - 1, code) if jobs > 1 else code
        self.api.observe(future, lambda _: then(), lambda _: None)
        resolve(None)

    def function_of(self, task: Step) -> Action:
        return lambda: self.tasks[task["name"]].start(self, task)

    def log_outcome(self, step: Step, future: Any) -> None:
        def record(state: str, value: object) -> None:
            items = items_of(self.show, state, value) if step["step"] == "batch" else None
            shown = self.show(value) if items is None or state == "rejected" else ""
            self.note("settled", call=step["id"], state=state, items=items, value=shown)
            self.perform_body(step)

        self.calls[step["id"]] = future
        for task in [step["task"]] if "task" in step else step.get("tasks", ()):
            self.tasks[task["name"]].owner = step["id"]
        self.watch(future, record)

    def finish(self) -> None:
        for each in self.floods.values():
            each.tally()
        self.over, self.watches_reports = True, False
        if "limiter_size" in self.api.traits:
            self.attempt(self.vacate)

    def vacate(self) -> None:
        """End every task, as the next program may get the very same limiter."""
        self.last_ending = {"how": "ok", "value": "undefined"}
        for task in list(self.tasks.values()):
            task.end(self, self.last_ending)
        for each in self.floods.values():
            each.release(None, False)
        self.drain()

    def do_limiter(self, step: Step) -> None:
        self.log("opened", limiter=step["id"], n=step["n"])
        self.values.bind(step["id"], self.api.limiter(step["n"]))

    def do_submit(self, step: Step) -> None:
        self.log("submitted", call=step["id"], limiter=step["limiter"], task=step["task"]["name"])
        self.log_outcome(step, self.get(step["limiter"])(self.function_of(step["task"])))

    def do_batch(self, step: Step) -> None:
        kind, n, tasks = step["kind"], step["n"], step.get("tasks", ())
        functions = list(map(self.function_of, tasks))
        remaining = iter(functions)
        one_function = [lambda: next(remaining, functions[-1])()] * len(tasks)
        given = one_function if step.get("one_function") else functions
        self.log("batched", call=step["id"], kind=kind, n=n, tasks=[task["name"] for task in tasks])
        self.log_outcome(step, getattr(self.api, kind)(given, *([n] if n else [])))

    def do_finish(self, step: Step) -> None:
        self.tasks[step["task"]].end(self, step["ending"])

    def do_soon(self, step: Step) -> None:
        self.after_jobs(step["jobs"], partial(self.perform_body, step))

    def do_cancel(self, step: Step) -> None:
        future = self.calls[step["call"]]
        self.log("cancelled", call=step["call"])
        self.api.cancel(future)

    def do_cancel_owner(self, step: Step) -> None:
        if call := self.tasks[step["task"]].owner:
            self.do_cancel({"call": call})

    def do_abandon(self, step: Step) -> None:
        _, _, reject = self.api.deferred()
        reject(Exception())

    def do_flood(self, step: Step) -> None:
        shape = {name: value for name, value in step.items() if name not in ("step", "id", "pace")}
        self.log("flooded", flood=step["id"], **shape)
        self.floods[step["id"]] = Flood(self, step)

    def do_refill(self, step: Step) -> None:
        self.floods[step["flood"]].tally().refill(step["size"])

    def do_release(self, step: Step) -> None:
        self.floods[step["flood"]].tally().release(step.get("count"), "newest_first" in step)
