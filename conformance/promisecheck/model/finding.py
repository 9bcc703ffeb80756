"""A violation, with the program and the trace that it was found in."""

from dataclasses import dataclass

from promisecheck.model.layer import Layer
from promisecheck.model.program import Program
from promisecheck.model.rule import Rule, Violation
from promisecheck.model.trace import Ending, Trace


@dataclass(frozen=True, eq=False)
class Finding:
    layer: Layer
    program: Program
    trace: Trace
    violation: Violation
    recurs: bool = False
    """A fresh process broke the rule with this program."""
    timeout_ms: int | None = None
    """Timers of this delay or more were held back, as the target's own timeout."""

    @property
    def rule(self) -> Rule:
        return self.violation.rule

    @property
    def ending(self) -> Ending:
        return Ending.of(self.trace)
