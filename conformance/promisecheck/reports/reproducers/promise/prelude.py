"""Functions and thenables that log how they are used, and the last look at every promise."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from promisecheck.drivers.python.show import runs
from promisecheck.reports.reproducers.prelude import enter, log, name, note, shown, synchronously

Function = Callable[..., Any]

promises: dict[str, Any] = {}
tallies: dict[str, Callable[[], str]] = {}


def once(body: Function, line: Callable[..., str]) -> Function:
    """A function that logs every call, and runs `body` on the first."""
    unused = [body]

    def function(*args: object) -> Any:
        note(line(*args))
        return enter(unused.pop(), *args) if unused else None

    return function


def spy(label: str, body: Callable[[], object] = lambda: None) -> Function:
    return once(
        lambda *_: body(),
        lambda *args: f"{label}({', '.join(map(shown, args))}){synchronously()}",
    )


def executor(label: str, body: Function) -> Function:
    return once(body, lambda *_: f"executor of {label}")


class Thenable:
    """Its `then` acts as `body`, and reading it first calls `on_read`."""

    def __init__(self, label: str, body: Function, on_read: Function = lambda: None) -> None:
        self.label, self.body, self.on_read = label, body, on_read
        self.calls: list[tuple[Function, ...]] = []
        self.answers: list[Function] = []
        name(**{label: self})

    @property
    def then(self) -> Function:
        note(f"{self.label}.then read")
        self.on_read()
        return self._then

    def call_back(self, answer: Function) -> None:
        """Answer each call of `then`, past and future."""
        self.answers.append(answer)
        for args in list(self.calls):
            answer(*args)

    def _then(self, *args: Function) -> None:
        note(f"{self.label}.then called on {self.label}{synchronously()}")
        enter(self._answer, *args)

    def _answer(self, *args: Function) -> None:
        try:
            self.body(*args)
        finally:
            self.calls.append(args)
        for answer in list(self.answers):
            answer(*args)


def attempt(settle: Function, value: object) -> None:
    try:
        settle(value)
    except Exception as error:
        note(f"refused with {shown(error)}")


def numbered_error(number: int) -> Exception:
    error = Exception()
    name(**{str(number): error})
    return error


def resolving_with(value: object) -> object:
    return SimpleNamespace(then=lambda resolve, _: resolve(value))


def watch(**made: object) -> None:
    name(**made)
    promises.update(made)


def watch_list(label: str, inputs: list[object]) -> None:
    tallies[label] = partial(shown, inputs)


def recorders(calls: list[str], suffix: Callable[[], str] = str) -> list[Function]:
    def record(state: str, value: object) -> None:
        calls.append(f"{state} with {shown(value)}{suffix()}")

    return [partial(record, "fulfilled"), partial(record, "rejected")]


def tally(label: str) -> Callable[..., list[Function]]:
    """Gives pairs of handlers that count their calls."""
    calls: list[str] = []
    tallies[label] = partial(runs, calls)
    return lambda i=None: recorders(calls, lambda: f" #{len(calls) if i is None else i}")


def finish() -> None:
    last = [f"{label}: {text()}" for label, text in tallies.items()]
    last += [f"{label} is {shown(p)}" for label, p in promises.items() if shown(p) != label]
    outcomes: dict[str, list[str]] = {label: [] for label in promises}
    for label, promise in promises.items():
        enter(log.target.observe, promise, *recorders(outcomes[label]))
    enter(log.drain)
    log.lines += last
    log.lines += [
        f"{label} {', then '.join(seen) or 'pending'}" for label, seen in outcomes.items()
    ]
