"""Runs a program, and looks in its trace for the events that the check saw."""

import faulthandler
import json
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from promisecheck.drivers.python.adapter import load_adapter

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


def replay(
    make_stage: Callable[..., Any],
    program: Callable[[Any], None],
    finish: Callable[[Any], None],
    target: str,
    source: dict[str, str] | None,
    seconds: int,
    observed: list[str],
) -> None:
    faulthandler.dump_traceback_later(seconds, exit=True)
    sys.path[0] = ""
    api = load_adapter(target, source)
    for _ in range(ATTEMPTS):
        stage = make_stage(api, patient=True)
        stage.play(partial(program, stage), partial(finish, stage))
        if recurs := shows(stage.trace, observed):
            break
    for event in stage.trace:
        print(event["event"], *(f"{k}={spelt(v)}" for k, v in event.items() if k != "event"))
    print("\nThe failure recurs." if recurs else "\nThe failure does not recur.", flush=True)
    os._exit(recurs)  # Threads that the target has left blocked must not keep us.
