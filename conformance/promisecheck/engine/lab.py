"""Turns a sighting of a violation into a small counterexample that a fresh process confirms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from promisecheck.engine.driver import Driver
from promisecheck.engine.reducer import reduce, renumber
from promisecheck.model.layer import Layer, Scope
from promisecheck.model.program import Program
from promisecheck.model.rule import Violation
from promisecheck.model.target import Target
from promisecheck.model.trace import Hung, Trace

# A hang is cheap to suspect while reducing, and has to be shown at length in the end.
HASTY_SECONDS = 0.1
CONFIRM_SECONDS = 2.0
MAX_HANGS = 10
MAX_CANDIDATES = 2000


@dataclass(frozen=True)
class Finding:
    layer: Layer
    program: Program
    trace: Trace
    violation: Violation
    recurs: bool = False


class Lab:
    def __init__(self, target: Target, layer: Layer, scope: Scope) -> None:
        self.target, self.layer, self.scope = target, layer, scope
        self.driver = Driver(target, layer)
        self.tried: dict[Program, list[Finding]] = {}
        self.hangs = 0

    def examine(self, sighting: Finding, scope: Scope) -> Finding:
        """The best counterexample to be had.

        If a simpler form of the program breaks a rule that is known to be broken, the sighting was
        an echo of that failure, and the finding is for that rule.
        """
        self.scope, self.tried, self.hangs = scope, {}, 0
        if isinstance(sighting.trace[0], Hung):
            self.driver.patience = HASTY_SECONDS
        rule = sighting.violation.rule
        small = self._reduce(sighting, lambda other: other.rule is rule)
        besides = {v.rule for v in self.layer.judge(small.program, small.trace, scope).violations}

        def explains(other: Violation) -> bool:
            # What a target does in passing, such as calling handlers at once, explains nothing.
            return other.rule not in besides and other.derails >= sighting.violation.derails

        small = self._reduce(small, lambda o: explains(o) and o.rule in scope.broken, once=True)
        if small.violation.rule in scope.broken:
            return replace(small, recurs=True)
        if rule.last_resort:
            small = self._reduce(small, lambda other: other.rule is rule or explains(other))

        # The last choice is for a reduction that leant on what earlier programs left behind.
        for finding in (replace(small, program=renumber(small.program)), small, sighting):
            if confirmed := self._confirm(finding):
                return confirmed
        return sighting

    def _reduce(
        self, finding: Finding, accepts: Callable[[Violation], bool], once: bool = False
    ) -> Finding:
        start = finding

        def still_fails(program: Program) -> bool:
            nonlocal finding
            if once and finding is not start:
                return False
            for candidate in self._try(program):
                if accepts(candidate.violation):
                    finding = candidate
                    return True
            return False

        reduce(finding.program, still_fails, partial(self.layer.simpler, scope=self.scope))
        return finding

    def _try(self, program: Program) -> list[Finding]:
        affordable = self.hangs < MAX_HANGS and len(self.tried) < MAX_CANDIDATES
        if program and program not in self.tried and affordable:
            self.tried[program] = self._run(self.driver, program)
        return self.tried.get(program, [])

    def _confirm(self, finding: Finding) -> Finding | None:
        with Driver(self.target, self.layer, patient=True) as fresh:
            fresh.patience = CONFIRM_SECONDS
            for again in self._run(fresh, finding.program):
                if again.violation.rule is finding.violation.rule:
                    return replace(again, recurs=True)
        return None

    def _run(self, driver: Driver, program: Program) -> list[Finding]:
        trace = driver.run(program)
        if isinstance(trace[0], Hung):
            self.hangs += 1
            self.driver.patience = HASTY_SECONDS
        elif self.layer.left_unusable(trace):
            driver.close()
        violations = self.layer.judge(program, trace, self.scope).violations
        return [Finding(self.layer, program, trace, violation) for violation in violations]
