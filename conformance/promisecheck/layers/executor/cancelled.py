"""Judges a trace in which a run is cancelled.

Libraries differ on what that does to the body and to what it waits for, so little is required.
"""

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.rules.host import CANCELLED_RUN_ENDS_QUIETLY as RULE
from promisecheck.layers.monitor import Violation, fault
from promisecheck.model.program import Name
from promisecheck.model.rule import Judgement
from promisecheck.model.trace import Threw, Trace, Uncaught


def cancels_a_run(trace: Trace) -> bool:
    runs = {event.name for event in trace if isinstance(event, e.Starting)}
    settlings = (event for event in trace if isinstance(event, e.Settling))
    return any(event.how == "cancel" and event.name in runs for event in settlings)


def judge(trace: Trace) -> Judgement:
    runs: set[Name] = set()
    promises: set[Name] = set()
    thenables: set[Name] = set()
    endings: list[e.Ended] = []
    for event in trace:
        match event:
            case e.Starting():
                runs.add(event.name)
            case e.Settled():
                runs.discard(event.name)
            case e.Made(kind="promise" | "foreign"):
                promises.add(event.name)
            case e.Settling():
                promises.discard(event.name)
            case e.Made(kind="thenable"):
                thenables.add(event.name)
            case e.Ended():
                endings.append(event)
            case Threw(step="resolve" | "reject"):
                # The cancellation spread to a promise, and that one refuses to be settled now.
                return Judgement([], set())
            case Threw() | Uncaught():
                return Judgement([fault(RULE, event).violation], set())
    # A thenable counts as pending even after an answer, as that may be a pending promise.
    pending = runs | promises | thenables
    for ending in endings:
        if ending.body in runs and not (ending.state == "fulfilled" and ending.value in pending):
            expected = f"{ending.body} is settled, as its body has ended"
            return Judgement([Violation(RULE, expected, "it stayed pending", derails=True)], set())
    return Judgement([], {RULE})
