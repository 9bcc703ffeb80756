"""Judges a trace in which a run is cancelled.

Libraries differ on what that does to the body and to what it waits for, so little is required.
"""

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.rules.host import CANCELLED_RUN_ENDS_QUIETLY as RULE
from promisecheck.layers.monitor import fault
from promisecheck.model.rule import Judgement, Violation
from promisecheck.model.trace import Threw, Trace, Uncaught


def cancels_a_run(trace: Trace) -> bool:
    cancelled = {ev.name for ev in trace if type(ev) is e.Settling and ev.how == "cancel"}
    return bool(cancelled) and any(type(ev) is e.Starting and ev.name in cancelled for ev in trace)


def judge(trace: Trace) -> Judgement:
    unsettled: set[str] = set()
    ended: set[str] = set()
    for event in trace:
        match event:
            case e.Starting():
                unsettled.add(event.name)
            case e.Settled():
                unsettled.discard(event.name)
            case e.Ended():
                ended.add(event.body)
            case Threw(step="resolve" | "reject"):
                # The cancellation spread to a promise, and that one refuses to be settled now.
                return Judgement([], set())
            case Threw() | Uncaught():
                return Judgement([fault(RULE, event).violation], set())
    if stuck := sorted(unsettled & ended):
        expected = f"{stuck[0]} is settled, as its body has ended"
        return Judgement([Violation(RULE, expected, "it stayed pending", derails=True)], set())
    return Judgement([], {RULE})
