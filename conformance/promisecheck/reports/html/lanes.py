"""Reads a stored trace of the limit or the pool layer as lanes of tasks against a limit.

Time is the place of an event in the trace, from 1, as on the timeline.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from promisecheck.model.result import Counterexample

LAYERS_WITH_LANES = ("limit", "pool")
POOL = "the pool"


@dataclass
class Span:
    start: int
    end: int | None = None
    ending: str = ""
    over: bool = False
    """The task started when the limit had been reached."""


@dataclass
class Lane:
    task: str
    call: str
    """What the program cancels, to cancel this task."""
    waiting: Span
    runs: list[Span] = field(default_factory=list)
    """More than one, if the target started the task again."""


class Level(NamedTuple):
    start: int
    running: int


@dataclass
class Chart:
    """One limiter, batch or pool."""

    name: str
    limit: int | None
    lanes: list[Lane] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    peak: int = 0
    flood: bool = False
    """The trace has tallies of its tasks, and no event for any one of them."""

    @property
    def running(self) -> int:
        return self.levels[-1].running if self.levels else 0

    def exceeds(self, running: int) -> bool:
        return self.limit is not None and running > self.limit

    def reach(self, now: int, running: int) -> None:
        self.levels.append(Level(now, running))
        self.peak = max(self.peak, running)


class Charts:
    def __init__(self, default_limit: object) -> None:
        self.default_limit = default_limit
        self.idle_points: list[int] = []
        self.length = 0
        self._charts: dict[str, Chart] = {}
        self._lanes: dict[str, tuple[Chart, Lane]] = {}

    @property
    def drawn(self) -> list[Chart]:
        return [chart for chart in self._charts.values() if chart.lanes or chart.levels]

    def read(self, event: Any) -> None:
        self.length += 1
        match event:
            case {"event": "opened", "limiter": str(name), "n": limit}:
                self._open(name, limit)
            case {"event": "opened", "size": limit}:
                self._open(POOL, limit)
            case {"event": "batched", "call": str(name), "tasks": [*tasks]}:
                self._open(name, event.get("n"))
                for task in tasks:
                    self._submit(name, str(task), call=name)
            case {"event": "flooded", "flood": str(name)}:
                self._open(name, event.get("n")).flood = True
            case {"event": "tallied", "flood": str(name), "running": int(now), "peak": int(peak)}:
                if chart := self._charts.get(name):
                    chart.reach(self.length, now)
                    chart.peak = max(chart.peak, peak)
            case {"event": "submitted", "limiter": str(name), "task": str(task)}:
                self._submit(name, task, call=str(event.get("call")))
            case {"event": "submitted", "name": str(task)} if not event.get("unseen"):
                self._submit(POOL, task, call=task)
            case {"event": "cancelled"}:
                self._cancel(event.get("call") or event.get("name"))
            case {"event": "idled" | "rested"}:
                self.idle_points.append(self.length)
            case {"event": kind, "task": str(task)} | {"event": kind, "name": str(task)}:
                if task in self._lanes:
                    self._advance(*self._lanes[task], kind, str(event.get("how", "")))

    def _open(self, name: str, limit: object) -> Chart:
        limit = self.default_limit if limit is None else limit
        chart = self._charts[name] = Chart(name, limit if isinstance(limit, int) else None)
        return chart

    def _submit(self, name: str, task: str, call: str) -> None:
        if chart := self._charts.get(name):
            chart.lanes.append(Lane(task, call, Span(self.length)))
            self._lanes[task] = chart, chart.lanes[-1]

    def _cancel(self, call: object) -> None:
        for _, lane in self._lanes.values():
            if lane.call == call and not lane.runs:
                lane.waiting.end, lane.waiting.ending = self.length, "cancel"

    def _advance(self, chart: Chart, lane: Lane, kind: object, how: str) -> None:
        now = self.length
        run = next((run for run in lane.runs if run.end is None), None)
        if kind == "started":
            chart.reach(now, chart.running + 1)
            lane.waiting.end = lane.waiting.end or now
            lane.runs.append(Span(now, over=chart.exceeds(chart.running)))
        elif kind in ("ended", "interrupted") and run:
            chart.reach(now, chart.running - 1)
            run.end, run.ending = now, "cancel" if kind == "interrupted" else how


def charts_of(layer: str, found: Counterexample, traits: dict[str, Any]) -> Charts:
    charts = Charts(traits.get("default_limit"))
    if layer in LAYERS_WITH_LANES:
        for event in found.events:
            charts.read(event)
    return charts
