"""The tasks of the limit layer, which end when the program says so. Reproducers carry this file."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

Code = Callable[[], Any]
Settle = Callable[[Any], object]


class Ending(NamedTuple):
    how: str
    value: Any


@dataclass
class Host:
    api: Any
    show: Callable[[object], str]
    log: Callable[..., None]


def nothing() -> None:
    pass


def soon(host: Host, jobs: int, code: Code) -> None:
    future, resolve, _ = host.api.deferred()
    then = partial(soon, host, jobs - 1, code) if jobs > 1 else code
    host.api.observe(future, lambda _: then(), lambda _: None)
    resolve(None)


def show_item(show: Callable[[object], str], item: Any) -> str:
    """Spell one item of a batch's result."""
    is_error = getattr(item, "is_error", None)
    if is_error is False:
        return f"value {show(item.value)}"
    return f"error {show(item.error)}" if is_error is True else show(item)


def log_outcome(host: Host, call: str, future: Any, is_batch: bool, then: Code) -> None:
    """Log how a call settles."""

    def record(state: str, value: object) -> None:
        if is_batch and state == "fulfilled" and isinstance(value, list | tuple):
            items = [show_item(host.show, item) for item in value]
            host.log("settled", call=call, state=state, items=items)
        else:
            host.log("settled", call=call, state=state, value=host.show(value))
        then()

    host.api.observe(future, partial(record, "fulfilled"), partial(record, "rejected"))


def as_one_function(tasks: list[Code]) -> list[Code]:
    """One function for each task, each call of which is the next task."""
    remaining = iter(tasks)
    return [lambda: next(remaining, tasks[-1])()] * len(tasks)


class Task:
    def __init__(self, host: Host, name: str) -> None:
        self.host, self.name = host, name
        self.called = False
        self.body: Code = nothing
        self.twin: Task | None = None
        """If that task is running, this one returns the same future."""
        self.future: Any = None
        self.ending: Ending | None = None
        self.holders: list[Task] = []
        """The tasks that end with this one's future, while that is pending."""
        self.may_be_cancelled = False
        """The target can cancel the future, and no news of any outcome has reached us."""

    def start(self) -> Any:
        api = self.host.api
        self.host.log("started", task=self.name)
        if self.called:
            return api.deferred()[0]
        self.called = True
        self.body()
        if not self.ending and self.twin and self.twin.holders:
            self.twin.holders.append(self)
            return self.twin.future
        self.future, self._resolve, self._reject = api.deferred()
        self.holders = [self]
        if self.ending:
            self.end(self.ending)
        elif hasattr(api, "cancel"):
            self.may_be_cancelled = True
            api.observe(self.future, self.notice_value, self.notice_failure)
        return self.future

    def end(self, ending: Ending) -> None:
        """Now if it is running, and otherwise as soon as it starts."""
        self.ending = self.ending or ending
        holders, self.holders = self.holders, []
        if not holders:
            return
        how, value = self.ending
        for holder in holders:
            self.host.log("ended", task=holder.name, how=how, value=self.host.show(value))
        if how == "throw":
            raise self.host.api.exception_for(value)
        try:
            if how == "cancel":
                self.host.api.cancel(self.future)
            else:
                (self._resolve if how == "ok" else self._reject)(value)
        except Exception:
            if not self.may_be_cancelled:  # A cancelled future may refuse to be settled.
                raise

    def notice_value(self, value: object) -> None:
        self.may_be_cancelled = False

    def notice_failure(self, error: object) -> None:
        self.may_be_cancelled = False
        if not self.ending or (self.ending.how != "cancel" and error is not self.ending.value):
            self.holders = []
            self.host.log("interrupted", task=self.name)


class Numbered(Exception):
    """How a task of a flood fails, as some libraries take only exceptions for reasons."""


class Flood:
    """Many tasks under one limit, numbered from 1, which keep a tally in place of a log."""

    def __init__(
        self,
        host: Host,
        kind: str,
        n: int | None,
        size: int,
        failing: bool = False,
        last_differs: bool = False,
        pace: str = "settled",
    ) -> None:
        self.host, self.pace = host, pace
        self.failing, self.odd_one = failing, size if last_differs else None
        self.may_cancel = kind == "parallel" and hasattr(host.api, "cancel")
        self.size = self.released = self.ended = 0
        self.started: set[int] = set()
        self.spare = 0
        """Releases that no task has used yet."""
        self.held: deque[Code] = deque()
        """Ways to end the running tasks that wait to be released."""
        self.seen: dict[str, Any] = {"peak": 0, "pending": 0, "failed": False, "threw": False}
        if kind == "limiter":
            self.limit = host.api.limiter(n)
            self.refill(size)
        else:
            future = getattr(host.api, kind)(self.tasks(size), *([n] if n else []))
            self.watch(future, partial(self.batch_misfit, kind))

    def refill(self, size: int) -> None:
        for number, task in enumerate(self.tasks(size), self.size - size + 1):
            self.watch(self.limit(task), partial(self.call_misfit, number))

    def release(self, count: int | None = None, newest_first: bool = False) -> None:
        count = max(0, count or self.size - self.released)
        self.released += count
        take = self.held.pop if newest_first else self.held.popleft
        ends = [take() for _ in range(min(count, len(self.held)))]
        self.spare += count - len(ends)
        for end in ends:
            end()

    def tally(self) -> dict[str, Any]:
        started = len(self.started)
        return {"waiting": self.size - started, "running": started - self.ended, **self.seen}

    def fails(self, number: int) -> bool:
        return self.failing != (number == self.odd_one)

    def tasks(self, count: int) -> list[Code]:
        first, self.size = self.size + 1, self.size + count
        return [partial(self.start, number) for number in range(first, first + count)]

    def start(self, number: int) -> Any:
        started, seen = self.started, self.seen
        future, resolve, reject = self.host.api.deferred()
        if number in started:
            seen.setdefault("repeated", number)
            return future
        started.add(number)
        if number != len(started):
            seen.setdefault("overtaken", len(started))
        if len(started) - self.ended > seen["peak"]:
            seen["peak"] = len(started) - self.ended
        if not self.spare:
            self.held.append(partial(self.end, number, resolve, reject))
            return future
        self.spare -= 1
        if self.pace == "next_job":
            soon(self.host, 1, partial(self.end, number, resolve, reject))
        else:
            self.end(number, resolve, self.throw if self.pace == "throw" else reject)
        return future

    def end(self, number: int, resolve: Settle, reject: Settle) -> None:
        self.ended += 1
        if self.fails(number):
            self.seen["failed"] = True
            reject(Numbered(number))
            return
        try:
            resolve(number)
        except Exception:
            # `parallel` may have cancelled this future when another failed, and now it refuses.
            if not (self.may_cancel and self.seen["failed"]):
                raise

    def throw(self, error: Numbered) -> None:
        self.seen["threw"] = True
        raise error

    def watch(self, future: Any, misfit: Callable[[str, object], str | None]) -> None:
        def record(state: str, result: object) -> None:
            self.seen["pending"] -= 1
            if wrong := misfit(state, result):
                self.seen.setdefault("wrong", wrong)

        self.seen["pending"] += 1
        self.host.api.observe(future, partial(record, "fulfilled"), partial(record, "rejected"))

    def call_misfit(self, number: int, state: str, result: object) -> str | None:
        """What is wrong with the outcome of one task."""
        if self.show(result) == str(number) and (state == "rejected") == self.fails(number):
            return None
        return f"{state} with {self.show(result)} for task {number}"

    def batch_misfit(self, kind: str, state: str, result: object) -> str | None:
        """What is wrong with a batch's outcome."""
        if kind == "parallel" and self.fails(self.size):
            return self.call_misfit(self.size, state, result)
        if state == "rejected" or not isinstance(result, list | tuple):
            return f"{state} with {self.show(result)}"
        records = kind == "gather" and self.host.api.traits.get("gather_results") != "bare"
        for number, item in enumerate(result, 1):
            label = ("error " if self.fails(number) else "value ") if records else ""
            if (shown := show_item(self.show, item)) != f"{label}{number}":
                return f"{shown} for task {number}"
        return None if len(result) == self.size else f"{len(result)} results"

    def show(self, value: object) -> str:
        return str(value) if type(value) in (int, Numbered) else self.host.show(value)
