"""Finds out whether a target reports rejections, which shows only when a program runs."""

from collections.abc import Callable, Iterator

from promisecheck.layers.promise import steps as s
from promisecheck.layers.promise.rules import host
from promisecheck.model.program import Program
from promisecheck.model.trace import HandledLate, Trace, Uncaught, Unhandled

FEATURE_SHOWN_BY = {
    Unhandled: "reports",
    HandledLate: "late-reports",
    Uncaught: "throws-unhandled",
}
HANDLED_FROM_THE_START = (
    s.Deferred("p1"),
    s.Then("p2", "p1", None, s.Handler("h1")),
    s.Reject("p1", "error1"),
)


def discover(run: Callable[[Program], Trace]) -> Iterator[str]:
    for event in run(host.LATE_HANDLING_IS_REPORTED.example):
        if feature := FEATURE_SHOWN_BY.get(type(event)):
            yield feature
    # A target that reports only the wrong rejections must not pass for one that reports none.
    if any(isinstance(event, Unhandled) for event in run(HANDLED_FROM_THE_START)):
        yield "reports"
