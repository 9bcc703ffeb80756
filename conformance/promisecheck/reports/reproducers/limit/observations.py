"""The lines that a script logs when its target behaves as a trace shows."""

from collections.abc import Iterator

from promisecheck.layers.limit import events as e
from promisecheck.layers.limit.results import describe
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Crashed, Event, Hung, Trace
from promisecheck.reports.reproducers.observations import logged


def observations(trace: Trace, violation: Violation, *, names_errors: bool = True) -> list[str]:
    watching = "reports" in violation.rule.needs
    return logged(trace, _lines, watching=watching, names_errors=names_errors)


def _lines(event: Event) -> Iterator[str]:
    match event:
        case e.Submitted() | e.Batched():
            yield f"{event.call} called"
        case e.Cancelled():
            yield f"{event.call} cancelled"
        case e.Started():
            yield f"{event.task} started"
        case e.Ended():
            yield f"{event.task} ended"
        case e.Interrupted():
            yield f"{event.task} interrupted"
        case e.Settled():
            yield describe(event)
        case e.Tallied():
            yield _tally(event)
        case Crashed() | Hung():
            yield "the program does not end"


def _tally(tally: e.Tallied) -> str:
    """With few numbers, as a stack overflows at another depth in a script."""
    unended = tally.waiting + tally.running
    remarks = {
        "some waiting": tally.waiting > 0,
        "all calls settled": tally.pending == 0,
        "a call outlives its tasks": tally.pending > unended,
        "more tasks open than calls": tally.pending < unended,
        "a task started twice": tally.repeated is not None,
        "a task overtaken": tally.overtaken is not None,
        "a wrong result": tally.wrong is not None,
    }
    true = [remark for remark, holds in remarks.items() if holds]
    return ", ".join([f"{tally.running} running", f"at most {tally.peak}", *true])
