"""Tells a trace that does not belong to its program, which monitors take on trust."""

from promisecheck.layers.promise.events import Probed
from promisecheck.model.program import Idle, Program, nodes
from promisecheck.model.trace import Idled, Threw, Trace
from promisecheck.model.values import kind


def misfit(program: Program, trace: Trace) -> str | None:
    probe = trace[-1]
    if not isinstance(probe, Probed) or sum(isinstance(event, Probed) for event in trace) > 1:
        return "it must end with its only event probed"
    if strangers := probe.outcomes.keys() - {getattr(node, "id", "") for node in nodes(program)}:
        return f"the probe has {min(strangers)}, which the program does not make"
    if any(isinstance(event, Threw) for event in trace):
        return None  # The program stopped early.
    due, idled = program.count(Idle()) + 1, trace.count(Idled())
    if idled != due:
        return f"the number of its events idled is {idled}, and must be {due}"
    for name in (getattr(step, "id", "") for step in program):
        if kind(name) == "p" and name not in probe.outcomes:
            return f"the probe lacks {name}"
    return None
