"""Turns a sighting of a violation into a small counterexample that a fresh process confirms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic

from promisecheck.engine.driver import STEPS_PER_SECOND, Driver
from promisecheck.engine.reducer import reduce, renumber, resized
from promisecheck.model.layer import Layer, Scope
from promisecheck.model.program import Program, weight
from promisecheck.model.rule import Rule, Violation
from promisecheck.model.target import Target
from promisecheck.model.trace import Hung, Trace

# A hang is cheap to suspect while reducing, and has to be shown at length in the end.
HASTY_SECONDS = 0.1
CONFIRM_SECONDS = 2.0
MAX_HANGS = 10
MAX_CANDIDATES = 2000
MAX_FRESH_PROCESSES = 40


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
            self.driver.steps_per_second = 20 * STEPS_PER_SECOND
        rule = sighting.violation.rule
        if not isinstance(sighting.trace[0], Hung) and not self._repeats(sighting):
            # It rests on the state of the process, so every candidate here would pass.
            confirmed = self.confirm(sighting.program, rule)
            return self._reduce_in_isolation(confirmed) if confirmed else sighting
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

        for program in dict.fromkeys((renumber(small.program), small.program)):
            if confirmed := self.confirm(program, small.violation.rule):
                return confirmed
        confirmed = self.confirm(sighting.program, rule) if small is not sighting else None
        return self._reduce_in_isolation(confirmed) if confirmed else sighting

    def is_quick_when_smaller(self, program: Program) -> bool:
        """Whether a large program that timed out was stuck. At worst, slowness is cubic."""
        quarter = resized(program, lambda size: size // 4)
        self._run(self.driver, resized(program, lambda size: 1))  # It starts the child.
        allowed = weight(program) / STEPS_PER_SECOND / 4**3
        # One quick run is proof, and a slow one may be the machine's doing.
        return quarter != program and any(self._seconds_for(quarter) < allowed for _ in range(3))

    def confirm(self, program: Program, rule: Rule) -> Finding | None:
        findings = self.in_fresh_process(program)
        return next((found for found in findings if found.violation.rule is rule), None)

    def in_fresh_process(self, program: Program) -> list[Finding]:
        with Driver(self.target, self.layer, patient=True) as fresh:
            fresh.patience = CONFIRM_SECONDS
            return [replace(finding, recurs=True) for finding in self._run(fresh, program)]

    def _seconds_for(self, program: Program) -> float:
        start = monotonic()
        self._run(self.driver, program)
        return monotonic() - start

    def _repeats(self, sighting: Finding) -> bool:
        self._run(self.driver, sighting.program)
        return bool(self._run(self.driver, sighting.program))

    def _reduce_in_isolation(self, finding: Finding) -> Finding:
        """For a target that keeps state between programs, which the first reduction leant on."""
        if isinstance(finding.trace[0], Hung):
            return finding
        attempts = iter(range(MAX_FRESH_PROCESSES))

        def still_fails(program: Program) -> bool:
            nonlocal finding
            usable = program and self.driver.supports(program) and next(attempts, None) is not None
            confirmed = self.confirm(program, finding.violation.rule) if usable else None
            finding = confirmed or finding
            return confirmed is not None

        reduce(finding.program, still_fails, partial(self.layer.simpler, scope=self.scope))
        return finding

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
        if affordable and program and program not in self.tried and self.driver.supports(program):
            self.tried[program] = self._run(self.driver, program)
        return self.tried.get(program, [])

    def _run(self, driver: Driver, program: Program) -> list[Finding]:
        trace = driver.run(program)
        if isinstance(trace[0], Hung):
            self.hangs += 1
            self.driver.patience = HASTY_SECONDS
        elif self.layer.left_unusable(trace):
            driver.close()
        violations = self.layer.judge(program, trace, self.scope).violations
        return [Finding(self.layer, program, trace, violation) for violation in violations]
