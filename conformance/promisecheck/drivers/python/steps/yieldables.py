"""What the executor layer's driver and its reproducers share."""

from collections.abc import Callable, Container, Sized
from dataclasses import dataclass
from typing import Any

QUIET_JOBS = 8


class FalsyError(Exception):
    def __len__(self) -> int:
        return 0


def key_at(index: int) -> str:
    """The key of a dict's member."""
    return ("z", "a", "length")[index] if index < 3 else f"k{index}"


@dataclass
class Caller:
    callbacks: tuple[object, ...]
    heard: int = 0


class Answers:
    """The answers of a thenable or thunk. Each caller gets all of them, in order."""

    def __init__(self) -> None:
        self.given: list[Callable[..., object]] = []
        self.callers: list[Caller] = []

    def ask(self, *callbacks: object) -> None:
        self.callers.append(Caller(callbacks))
        self.deliver(self.callers[-1:])

    def give(self, answer: Callable[..., object]) -> None:
        self.given.append(answer)
        self.deliver(self.callers[:])

    def deliver(self, callers: list[Caller]) -> None:
        for caller in callers:
            while caller.heard < len(self.given):
                caller.heard += 1
                self.given[caller.heard - 1](*caller.callbacks)


def spell(value: Any, named: Container[int], show: Callable[[Any], str], depth: int = 0) -> str:
    """Like `show`, but it looks into dicts too. `named` has the `id` of each named value."""
    if id(value) in named or not isinstance(value, (list, dict)) or depth > 20:
        return show(value)
    if isinstance(value, list):
        return f"[{', '.join(spell(part, named, show, depth + 1) for part in value)}]"
    entries = (f"{key}: {spell(part, named, show, depth + 1)}" for key, part in value.items())
    return f"{{{', '.join(entries)}}}"


def reason_of(error: BaseException) -> object:
    """What the adapter's `exception_for` made this exception of."""
    return getattr(error, "reason", error)


def alteration_of(collection: Any) -> Callable[[], bool]:
    """Give a test of whether a collection has changed since now."""

    def entries() -> list[tuple[object, int]]:
        pairs = collection.items() if isinstance(collection, dict) else enumerate(collection)
        return [(key, id(member)) for key, member in pairs]

    before = entries()
    return lambda: entries() != before


def chain_jobs(api: Any, log: Sized, tick: Callable[[], None], quiet: int = -1) -> None:
    """Call `tick` in each of a chain of jobs, until `log` has long had no entries but the ticks."""

    def job(_: object) -> None:
        quiet_now = quiet + 1 if len(log) == length else 0
        tick()
        if quiet_now < QUIET_JOBS:
            chain_jobs(api, log, tick, quiet_now)

    promise, resolve, _ = api.deferred()
    length = len(log)
    resolve(None)
    api.observe(promise, job, job)


def ignore(result: object) -> None:
    pass
