"""Timelines and lanes, from traces as a report stores them."""

import re

import msgspec
import pytest

from promisecheck.layers.registry import LAYERS
from promisecheck.reports.html.lanes import Span, charts_of
from promisecheck.reports.html.page import as_html
from promisecheck.reports.html.timeline import FIELD, MOST_ROWS, WORDINGS, timeline_of
from reports.samples import counterexample, failed, report


def event(kind, /, **fields):
    return {"event": kind, **fields}


def test_the_divergence_stands_where_the_trace_shows_the_observation():
    outcomes = {"p1": [], "p2": [{"state": "rejected", "value": "1"}]}
    trace = [event("made", promise="p1", by="deferred"), event("probed", outcomes=outcomes)]
    assert [(m.text, m.diverges) for m in timeline_of(counterexample(trace=trace))] == [
        ("makes p1 (deferred)", False),
        ("p1 pending", True),
        ("p2 rejected with 1", False),
    ]


def test_the_last_look_tells_a_promise_from_its_inputs():
    outcomes, tallies = {"p2": []}, {"p2": "[p1]", "tally1": ""}
    trace = [event("probed", outcomes=outcomes, aliases={"p2": "p1"}, tallies=tallies)]
    assert [moment.text for moment in timeline_of(counterexample(trace=trace))] == [
        "p2 pending",
        "p2 is the same object as p1",
        "the list given for p2 holds [p1]",
        "tally1 has counted nothing",
    ]


def test_no_place_is_guessed_for_an_observation_that_fits_two():
    found = counterexample(trace=[event("started", task="t1")] * 2, observed="t1 started")
    assert not any(moment.diverges for moment in timeline_of(found))


def test_unknown_events_and_fields_are_shown():
    trace = [event("warmed_up", cores=0, fast=True), event("started", task="t1", on="w2")]
    assert [(m.text, m.details) for m in timeline_of(counterexample(trace=trace))] == [
        ("warmed up", "cores: 0; fast"),
        ("t1 started", "on: w2"),
    ]


def test_a_long_timeline_keeps_its_ends_and_its_divergence():
    trace = [event("started", task=f"t{number}") for number in range(1000)]
    moments = timeline_of(counterexample(trace=trace, observed="t500 started"))
    assert len(moments) == MOST_ROWS + 1
    assert sum(1 + moment.skipped for moment in moments) == len(trace)


def test_every_wording_fits_an_event():
    kinds = [
        kind
        for layer in LAYERS.values()
        for kind in msgspec.inspect.type_info(layer.event_type).types
    ]
    for wordings in WORDINGS.values():
        for name, texts in wordings.items():
            shapes = [{field.name for field in kind.fields} for kind in kinds if kind.tag == name]
            for text in texts:
                assert any(shape.issuperset(FIELD.findall(text)) for shape in shapes), text


def test_each_limiter_and_batch_has_lanes_against_its_own_limit():
    trace = [
        event("opened", limiter="limit1", n=1),
        *(event("submitted", call=f"p{n}", limiter="limit1", task=f"t{n}") for n in (1, 2, 3)),
        event("started", task="t1"),
        event("started", task="t2"),
        event("ended", task="t1", how="fail", value="1"),
        event("cancelled", call="p3"),
        event("batched", call="p4", kind="gather", n=None, tasks=["t4"]),
        event("started", task="t4"),
        event("interrupted", task="t4"),
        event("flooded", flood="f1", kind="limiter", n=2, size=100),
        event("tallied", flood="f1", running=1, peak=3),
    ]
    charts = charts_of("limit", counterexample(trace=trace), {"default_limit": 5}).drawn
    assert [(chart.limit, chart.peak) for chart in charts] == [(1, 2), (5, 1), (2, 3)]
    assert [(lane.waiting, lane.runs) for chart in charts for lane in chart.lanes] == [
        (Span(2, 5), [Span(5, 7, "fail")]),
        (Span(3, 6), [Span(6, over=True)]),
        (Span(4, 8, "cancel"), []),
        (Span(9, 10), [Span(10, 11, "cancel")]),
    ]


@pytest.mark.parametrize(
    "trace",
    [
        None,
        "text",
        [1, None, [], {}, {"event": 1}],
        [event("probed", outcomes={"p1": 1}), event("probed", outcomes=[])],
        [event("opened", size="many"), event("submitted", name="t1"), event("ended", name="t1")],
        [event("started", task="t1"), event("tallied", flood="f1", running=1, peak=1)],
    ],
)
def test_a_trace_of_any_shape_gives_a_page(trace):
    page = as_html([report(failed("pool.some-rule", trace=trace))]).decode()
    assert re.search("Expected.*p1 fulfilled with 1", page)
