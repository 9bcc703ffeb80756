"""Puts a stored trace into words, and sets what was expected beside what was observed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from promisecheck.model.result import Counterexample

Actor: TypeAlias = Literal["program", "target", "idle", "end", ""]

MOST_ROWS = 60
LONGEST_TEXT = 300
FIELD = re.compile(r"\{(\w+)\}")
NAME = re.compile(r"\b[a-z]+\d+(?:\[\d+\])?")

# An event takes the first wording for which it has the fields, as layers share names of events.
# Any other event, and any field that a wording leaves out, is shown as the trace has it.
WORDINGS: dict[Actor, dict[str, list[str]]] = {
    "program": {
        "made": ["makes {promise} ({by})", "makes {name} ({kind})"],
        "settling": ["{promise}: {how} {value}", "{name}: {how} {value}"],
        "wrapped": ["{promise} = Promise.{how}({value})"],
        "attached": ["{promise} = {of}.{method}"],
        "attached_finally": ["{promise} = {of}.finally"],
        "finished": ["{handler} {how}s {value}"],
        "defined": ["makes the thenable {thenable}"],
        "answered": ["{thenable} answers call {call}: {how} {value}"],
        "chained": ["{promise} ends a chain from {of}"],
        "combined": ["{promise} = {combinator}([{inputs}])"],
        "combined_many": ["{promise} = {combinator} of {size} inputs"],
        "starting": ["starts {name}({arguments})"],
        "calling_back": ["{name} calls back with ({arguments})"],
        "yielded": ["{body} yields {value}"],
        "scheduled": ["schedules {name} ({via})"],
        "raised": ["{name} throws"],
        "cancelled": ["cancels {name}", "cancels {call}"],
        "opened": ["makes {limiter} with a limit of {n}", "makes a pool of {size}"],
        "submitted": ["{call} hands {task} to {limiter}", "submits {name}"],
        "batched": ["{call} = {kind}([{tasks}])"],
        "flooded": ["{flood} hands {size} tasks to a {kind}"],
        "ended": ["{task} ends: {how} {value}", "{body} ends {state} with {value}", "{name} ends"],
    },
    "target": {
        "entered": ["calls the executor of {promise}"],
        "constructed": ["returns {promise} from the constructor"],
        "ran": ["calls {handler}({arguments})", "calls {name}({arguments})"],
        "read": ["reads {thenable}.then"],
        "called": ["calls {thenable}.then"],
        "unhandled": ["reports {reason} as unhandled"],
        "handled_late": ["takes a report back"],
        "asked": ["calls {name}"],
        "began": ["begins {body}({arguments})"],
        "resumed": ["resumes {body}, {state} with {value}"],
        "returned": ["returns"],
        "started": ["{task} started", "{name} started"],
        "interrupted": ["cancels {task}"],
        "settled": [
            "{call} {state} with [{items}]",
            "{call} {state} with {value}",
            "{name} {state} with {value}",
        ],
        "completed": ["{name} completed, {state}"],
        "threw": ["it threw {message}", "it threw {error}"],
        "uncaught": ["uncaught {message}", "uncaught {error}"],
        "crashed": ["the process {how}"],
        "hung": ["it hung"],
        "stray": ["acts after it had seemed idle"],
    },
    "idle": {"idled": ["nothing is left to do"], "rested": ["nothing is left to do"]},
}


@dataclass
class Moment:
    number: int
    """The event's place in the trace, from 1."""
    actor: Actor
    text: str
    details: str = ""
    concerned: bool = False
    """It names something that the divergence names."""
    diverges: bool = False
    skipped: int = 0
    """How many rows are left out before this one."""


def timeline_of(found: Counterexample) -> list[Moment]:
    """A report does not say where a trace went wrong.

    So a moment is the divergence only if it alone reads just as the observation does.
    """
    moments = [
        moment for number, event in enumerate(found.events, 1) for moment in _moments(number, event)
    ]
    readings = (found.observed, found.observed.replace(" was ", " ", 1))
    alike = [moment for moment in moments if moment.text in readings]
    if len(alike) == 1:
        alike[0].diverges = True
    names = set(NAME.findall(f"{found.expected} {found.observed}"))
    for moment in moments:
        moment.concerned = not names.isdisjoint(NAME.findall(f"{moment.text} {moment.details}"))
    return _shortened(moments)


def _shortened(moments: list[Moment]) -> list[Moment]:
    kept: list[Moment] = []
    skipped = 0
    for index, moment in enumerate(moments):
        if moment.diverges or min(index, len(moments) - 1 - index) < MOST_ROWS // 2:
            moment.skipped, skipped = skipped, 0
            kept.append(moment)
        else:
            skipped += 1
    return kept


def _moments(number: int, event: Any) -> Iterator[Moment]:
    match event:
        case {"event": "probed", "outcomes": dict(outcomes), **rest}:
            yield from _last_look(number, outcomes, rest)
        case {"event": str(kind), **fields}:
            yield _worded(number, kind, fields)
        case _:
            yield Moment(number, "", _text(event))


def _last_look(number: int, outcomes: dict[Any, Any], rest: dict[Any, Any]) -> Iterator[Moment]:
    for name, calls in outcomes.items():
        yield Moment(number, "end", f"{name} {_fate(calls)}")
    for name, first in _take_table(rest, "aliases"):
        yield Moment(number, "end", f"{name} is the same object as {_text(first)}")
    for name, tally in _take_table(rest, "tallies"):
        subject = f"the list given for {name} holds" if name in outcomes else f"{name} has counted"
        yield Moment(number, "end", f"{subject} {_text(tally) or 'nothing'}")
    if details := _details(rest):
        yield Moment(number, "end", "", details)


def _take_table(fields: dict[Any, Any], key: str) -> list[tuple[Any, Any]]:
    return list(fields.pop(key).items()) if isinstance(fields.get(key), dict) else []


def _worded(number: int, kind: str, fields: dict[Any, Any]) -> Moment:
    for actor, wordings in WORDINGS.items():
        for wording in wordings.get(kind, ()):
            used = set(FIELD.findall(wording))
            if used <= fields.keys():
                text = FIELD.sub(lambda field: _text(fields[field[1]]), wording)
                rest = {key: value for key, value in fields.items() if key not in used}
                return Moment(number, actor, text, _details(rest))
    return Moment(number, "", kind.replace("_", " "), _details(fields))


def _fate(calls: Any) -> str:
    match calls:
        case []:
            return "pending"
        case [{"state": state, "value": value}]:
            return f"{_text(state)} with {_text(value)}"
    return _text(calls)


def _details(fields: dict[Any, Any]) -> str:
    return "; ".join(
        key.replace("_", " ") + ("" if value is True else f": {_text(value)}")
        for key, value in fields.items()
        if value not in (None, {})
    )


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key} = {_flat(item)}" for key, item in value.items()]
    items = value if isinstance(value, list | tuple) else [value]
    text = ", ".join(map(_flat, items))
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"


def _flat(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
