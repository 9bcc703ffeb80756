"""Puts a stored trace into words, and marks the events that show the failure."""

import json
import re
from dataclasses import dataclass
from typing import Any

import msgspec

from promisecheck.layers.registry import LAYERS
from promisecheck.model.result import Counterexample
from promisecheck.model.trace import Event

MOST_ROWS = 60
LONGEST_TEXT = 600


@dataclass
class Moment:
    number: int
    """The event's place in the trace, from 1."""
    actor: str
    text: str
    details: str
    """The fields that the text leaves out."""
    shows: bool = False
    diverges: bool = False
    skipped: int = 0
    """How many rows are left out before this one."""


def decoded(event: Any, layer: str) -> Event | None:
    """A report may have been edited, or come from a release with other layers and events."""
    try:
        return msgspec.convert(event, LAYERS[layer].event_type) if layer in LAYERS else None
    except (msgspec.ValidationError, UnicodeError):
        return None


def timeline_of(layer: str, found: Counterexample) -> list[Moment]:
    """Of a long trace, the two ends and the event at which the failure was plain."""
    events, rows = found.events, list[Moment]()
    for index, stored in enumerate(events):
        if index == found.at or min(index, len(events) - 1 - index) < MOST_ROWS // 2:
            row = Moment(index + 1, *_worded(stored, layer))
            row.shows, row.diverges = index in found.shown_by, index == found.at
            row.skipped = index - rows[-1].number if rows else 0
            rows.append(row)
    return rows


def _worded(stored: Any, layer: str) -> tuple[str, str, str]:
    if (event := decoded(stored, layer)) is None:
        return "", _text(stored), ""
    told = {"event", *re.findall(r"\{(\w+)", event.wording)}
    details = (
        key.replace("_", " ") + ("" if value is True else f": {_text(value)}")
        for key, value in stored.items()
        if key not in told and value not in (None, {})
    )
    return event.actor, _text("\n".join(event.lines())), "; ".join(details)


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
