"""What the executor layer's printers share: the expected log, and a look at the whole program."""

from collections.abc import Iterator
from itertools import takewhile
from typing import TypeAlias

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor.dialects import vias
from promisecheck.layers.executor.rules.host import NO_STRAY_REJECTION
from promisecheck.layers.executor.steps import CallBack, Many, Reject, Resolve, Start, Via
from promisecheck.model.program import Name, Program, all_steps
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Crashed, Event, Hung, Trace
from promisecheck.reports.reproducers.observations import logged

Answer: TypeAlias = Resolve | Reject | CallBack

WENT_WRONG = "the run is not fulfilled with true"
"""All that the script of a large program has to log."""


def via_of(step: Start | Many, features: frozenset[str]) -> Via:
    return step.via or vias(features)[0]


def shares_a_wrapped_function(program: Program) -> bool:
    return any(isinstance(step, Start) and step.via == "shared" for step in all_steps(program))


def answers_at_once(program: Program, name: Name) -> list[Answer] | None:
    """The answers of a thenable or thunk, if they all come before any body can yield it."""

    def answers_in(steps: Program) -> list[Answer]:
        return [step for step in all_steps(steps) if isinstance(step, Answer) and step.of == name]

    early = answers_in(tuple(takewhile(lambda step: not hasattr(step, "body"), program)))
    return early if early == answers_in(program) else None


def observations(
    program: Program, trace: Trace, violation: Violation, *, names_errors: bool
) -> list[str]:
    if isinstance(program[0], Many):
        # Just how an overflow of the stack shows depends on the frames below.
        return [WENT_WRONG]
    watching = violation.rule is NO_STRAY_REJECTION
    return logged(trace, _lines, watching=watching, names_errors=names_errors)


def _lines(event: Event) -> Iterator[str]:
    match event:
        case e.Began():
            yield f"{event.body} began({', '.join(event.arguments)})"
        case e.Resumed():
            yield f"{event.body} {'got' if event.state == 'fulfilled' else 'caught'} {event.value}"
        case e.CleaningUp():
            yield f"{event.body} cleans up"
        case e.Settled():
            yield f"{event.name} {event.state} with {event.value}"
        case e.Asked():
            yield f"{event.name} called"
        case e.Altered():
            yield f"{event.name} altered"
        case e.Returned():
            yield "returned"
        case e.Ticked():
            yield "job"
        case Crashed() | Hung():
            yield "the program does not end"
