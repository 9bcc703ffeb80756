"""The printers whose scripts keep a log in words, to compare with what the trace foretells."""

from abc import abstractmethod
from collections.abc import Iterable

from promisecheck.model.program import Value
from promisecheck.model.rule import Violation
from promisecheck.model.trace import (
    Crashed,
    Event,
    HandledLate,
    Hung,
    Idled,
    Threw,
    Trace,
    Uncaught,
    Unhandled,
)
from promisecheck.reports.reproducers.printer import Printer


class LoggingPrinter(Printer):
    @abstractmethod
    def lines_for(self, event: Event) -> Iterable[str]:
        """What the script logs for one of the layer's own events."""

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        watching = any(feature.endswith("reports") for feature in violation.rule.needs)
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
                    return [*lines, self.threw(event.error)]
                case Crashed() | Hung():
                    lines.append("the program does not end")
                case _:
                    lines += self.lines_for(event)
        return lines

    def threw(self, error: Value) -> str:
        return f"threw {error}" if self.names_errors else "threw"
