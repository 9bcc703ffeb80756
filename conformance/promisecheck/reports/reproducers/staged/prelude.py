"""Runs a program, and looks in its trace for the events that the check saw."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from promisecheck.reports.reproducers.script import begin, conclude

ATTEMPTS = 5
"""Threads race, so a failure may not show in every run."""


def spelt(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def fits(event: dict[str, Any], word: str) -> bool:
    """A word is the event, its name, or a condition such as `waited<2` or `value!own`."""
    if not (condition := re.fullmatch(r"(\w+)([=!<>])(.*)", word)):
        return word in (event["event"], event.get("name"))
    key, relation, value = condition.groups()
    if relation in "=!":
        return (spelt(event[key]) == value) == (relation == "=")
    return bool(event[key] < float(value) if relation == "<" else event[key] > float(value))


def shows(trace: list[dict[str, Any]], observed: list[str]) -> bool:
    rest = iter(trace)
    return all(any(all(fits(e, word) for word in line.split()) for e in rest) for line in observed)


def in_words(event: dict[str, Any]) -> str:
    fields = (f"{key}={spelt(value)}" for key, value in event.items() if key != "event")
    return " ".join([event["event"], *fields])


def reproduce(
    program: Callable[..., None],
    make_stage: Callable[..., Any],
    target: str,
    source: dict[str, str] | None,
    seconds: int,
    observed: list[str],
) -> None:
    api = begin(target, source, seconds)
    for _ in range(ATTEMPTS):
        stage = make_stage(api, patient=True)
        stage.play(partial(program, stage, stage.idle), stage.finish)
        if recurs := shows(stage.trace, observed):
            break
    conclude(map(in_words, stage.trace), recurs)
