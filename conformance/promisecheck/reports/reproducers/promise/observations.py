"""The lines that a script logs when its target behaves as a trace shows."""

from collections.abc import Iterator

from promisecheck.layers.promise import events as e
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Crashed, Event, Hung, Idled, Threw, Trace, Uncaught


def observations(trace: Trace, violation: Violation, *, names_errors: bool = True) -> list[str]:
    """`names_errors` is off for a language in which what is thrown may be a wrapper."""
    watching = any(feature.endswith("reports") for feature in violation.rule.needs)
    lines = ["watching reports"] if watching else []
    reports: list[str] = []
    for event in trace:
        match event:
            case e.Unhandled() if watching:
                reports.append(f"unhandled {event.reason}")
            case e.HandledLate() if watching:
                reports.append("handled late")
            case Uncaught():
                reports.append(f"uncaught {event.error}")
            case Idled():
                lines += [*sorted(reports), "idle"]
                reports = []
            case Threw():
                # From here on the driver and a script part ways.
                return [*lines, f"threw {event.error}" if names_errors else "threw"]
            case e.Finished(how="throw") | e.Settling(how="throw") | e.Answered(how="throw"):
                lines.append(f"threw {event.value}" if names_errors else "threw")
            case _:
                lines += _lines(event)
    return lines


def _lines(event: Event) -> Iterator[str]:
    match event:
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
