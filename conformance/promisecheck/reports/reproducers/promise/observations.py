"""The lines that a script logs when its target behaves as a trace shows."""

from collections.abc import Iterator
from functools import partial

from promisecheck.layers.promise import events as e
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Crashed, Event, Hung, Trace
from promisecheck.reports.reproducers.observations import logged, threw


def observations(trace: Trace, violation: Violation, *, names_errors: bool = True) -> list[str]:
    watching = any(feature.endswith("reports") for feature in violation.rule.needs)
    return logged(
        trace,
        partial(_lines, names_errors=names_errors),
        watching=watching,
        names_errors=names_errors,
    )


def _lines(event: Event, names_errors: bool) -> Iterator[str]:
    match event:
        case e.Finished(how="throw") | e.Settling(how="throw") | e.Answered(how="throw"):
            yield threw(event.value, names_errors)
        case e.Ran():
            call = f"{event.handler}({', '.join(event.arguments)})"
            yield call + _manner(event.this, event.sync)
        case e.Refused():
            yield f"refused with {event.error}"
        case e.Entered():
            yield f"executor of {event.promise}"
        case e.Constructed():
            yield f"{event.promise} constructed"
        case e.Read():
            yield f"{event.thenable}.then read"
        case e.Called():
            yield f"{event.thenable}.then called" + _manner(event.this, event.sync)
        case e.Probed():
            yield from (f"{name}: {tally}" for name, tally in event.tallies.items())
            yield from (f"{name} is {first}" for name, first in event.aliases.items())
            for name, calls in event.outcomes.items():
                yield f"{name} {', then '.join(map(str, calls)) or 'pending'}"
        case Crashed() | Hung():
            yield "the program does not end"


def _manner(this: str | None, sync: bool) -> str:
    return (f" on {this}" if this else "") + (" synchronously" if sync else "")
