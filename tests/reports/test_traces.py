"""Timelines and lanes, from traces as a report stores them."""

import re
from html import unescape

import pytest

from promisecheck.reports.html.lanes.charts import Span, charts_of
from promisecheck.reports.html.page import as_html
from promisecheck.reports.html.timeline import MOST_ROWS, timeline_of
from promisecheck.reports.stored import read_report
from reports.samples import counterexample, failed, report
from support import TESTS

TALLY = {"waiting": 0, "pending": 0, "failed": False, "threw": False}


def event(kind, /, **fields):
    return {"event": kind, **fields}


def test_events_are_worded_by_their_layer_and_marked_as_the_report_says():
    trace = [event("started", task="t1"), event("idled"), event("started", task="t1")]
    moments = timeline_of("limit", counterexample(trace=trace, at=2, shown_by=[0, 2]))
    assert [(m.actor, m.text, m.shows, m.diverges) for m in moments] == [
        ("target", "t1 starts", True, False),
        ("idle", "idle", False, False),
        ("target", "t1 starts", True, True),
    ]


def test_the_last_event_has_a_line_for_each_promise():
    outcomes = {"p1": [], "p2": [{"state": "rejected", "value": "1"}]}
    trace = [event("probed", outcomes=outcomes, aliases={"p2": "p1"})]
    (moment,) = timeline_of("promise", counterexample(trace=trace))
    assert moment.text == "p1 ends pending\np2 ends rejected with 1"
    assert moment.details == 'aliases: {"p2": "p1"}'


def test_unknown_layers_events_and_fields_are_shown_as_they_are():
    found = counterexample(trace=[event("warmed", cores=0), event("started", task="t1", on="w2")])
    assert [(m.text, m.details) for m in timeline_of("limit", found)] == [
        ('{"event": "warmed", "cores": 0}', ""),
        ("t1 starts", "on: w2"),
    ]
    assert timeline_of("charts", found)[1].text.startswith('{"event": "started"')
    assert charts_of("charts", found, {}).drawn == []


def test_a_long_timeline_keeps_its_ends_and_its_divergence():
    trace = [event("started", task=f"t{number}") for number in range(1000)]
    moments = timeline_of("limit", counterexample(trace=trace, at=500))
    assert [moment.text for moment in moments if moment.diverges] == ["t500 starts"]
    assert len(moments) == MOST_ROWS + 1
    assert sum(1 + moment.skipped for moment in moments) == len(trace)


def test_a_report_that_marks_no_event_opens_whole():
    stored = read_report(TESTS / "stored" / "report-1.json")
    page = unescape(as_html([stored]).decode())
    for result in stored.with_status("fail"):
        found = result.counterexample
        assert all(text in page for text in (found.reproducer, found.expected, found.observed))
        moments = timeline_of(result.layer, found)
        assert [bool(m.actor) and not m.diverges for m in moments] == [True] * len(found.trace)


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
        event("tallied", flood="f1", running=1, peak=3, **TALLY),
    ]
    charts = charts_of("limit", counterexample(trace=trace), {"default_limit": 5}).drawn
    assert [(chart.limit, chart.peak) for chart in charts] == [(1, 2), (5, 1), (2, 3)]
    assert [(lane.waiting, lane.runs) for chart in charts for lane in chart.lanes] == [
        (Span(2, 5), [Span(5, 7, "fail")]),
        (Span(3, 6), [Span(6, over=True)]),
        (Span(4, 8, "cancel"), []),
        (Span(9, 10), [Span(10, 11, "cancel")]),
    ]


@pytest.mark.parametrize("layer", ["promise", "pool", "limit"])
@pytest.mark.parametrize(
    "trace",
    [
        None,
        "text",
        [1, None, [], {}, {"event": 1}],
        [event("probed", outcomes={"p1": 1}), event("probed", outcomes=[])],
        [event("opened", size="many"), event("submitted", name="t1"), event("ended", name="t1")],
        [event("started", task="t1"), event("tallied", flood="f1", running=1, peak=1, **TALLY)],
    ],
)
def test_a_trace_of_any_shape_gives_a_page(trace, layer):
    page = as_html([report(failed(f"{layer}.some-rule", trace=trace, at=9))]).decode()
    assert re.search("Expected.*p1 fulfilled with 1", page)
