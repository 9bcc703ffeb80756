"""The helpers that a program of the executor layer calls."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from types import SimpleNamespace
from typing import Any

from promisecheck.drivers.python.yieldables import (
    Answers,
    FalsyError,
    alteration_of,
    chain_jobs,
    ignore,
    key_at,
    reason_of,
    spell,
)
from promisecheck.reports.reproducers.prelude import log, name, note, shown

__all__ = ["Answers", "FalsyError", "date"]  # Only programs use these.

alterations: dict[str, Callable[[], bool]] = {}


def spelled(value: object) -> str:
    return spell(value, log.names, shown)


def began(body: str, args: Iterable[object] = ()) -> None:
    note(f"{body} began({', '.join(map(spelled, args))})")


def got(body: str, value: object) -> None:
    note(f"{body} got {spelled(value)}")


def caught(body: str, error: BaseException) -> None:
    note(f"{body} caught {spelled(reason_of(error))}")


def as_thenable(promise: object) -> object:
    """A future has no `then` to lend."""
    return SimpleNamespace(then=getattr(promise, "then", partial(log.target.observe, promise)))


def watch(run: str, promise: object) -> None:
    def record(state: str, value: object) -> None:
        note(f"{run} {state} with {spelled(value)}")

    name(**{run: promise})
    log.target.observe(promise, partial(record, "fulfilled"), partial(record, "rejected"))


def watch_collection(key: str, collection: object) -> None:
    name(**{key: collection})
    alterations[key] = alteration_of(collection)


def count_jobs() -> None:
    chain_jobs(log.target, log.lines, partial(note, "job"))


def keyed(members: Iterable[Any]) -> dict[str, Any]:
    return {key_at(i): member for i, member in enumerate(members)}


def expect_true(promise: object) -> None:
    """Takes back the first line, which says that the run went wrong."""

    def record(value: object) -> None:
        if value is True:
            del log.lines[0]

    log.target.observe(promise, record, ignore)


def finish() -> None:
    for key, altered in alterations.items():
        if altered():
            note(f"{key} altered")
