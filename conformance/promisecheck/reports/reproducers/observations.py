"""The lines that a script logs when its target behaves as a trace shows."""

from collections.abc import Callable, Iterable

from promisecheck.model.program import Value
from promisecheck.model.trace import Event, HandledLate, Idled, Threw, Trace, Uncaught, Unhandled


def logged(
    trace: Trace, lines_of: Callable[[Event], Iterable[str]], *, watching: bool, names_errors: bool
) -> list[str]:
    """`lines_of` is for the layer's own events, and `watching` adds reports of rejections."""
    lines = ["watching reports"] if watching else []
    reports: list[str] = []
    for event in trace:
        match event:
            case Unhandled() if watching:
                reports.append(f"unhandled {event.reason}")
            case HandledLate() if watching:
                reports.append("handled late")
            case Uncaught():
                reports.append(f"uncaught {event.error}")
            case Idled():
                lines += [*sorted(reports), "idle"]
                reports = []
            case Threw():
                # From here on the driver and a script part ways.
                return [*lines, threw(event.error, names_errors)]
            case _:
                lines += lines_of(event)
    return lines


def threw(error: Value, names_errors: bool) -> str:
    """`names_errors` is off for a language in which what is thrown may be a wrapper."""
    return f"threw {error}" if names_errors else "threw"
