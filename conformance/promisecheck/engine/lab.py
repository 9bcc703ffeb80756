"""Turns a sighting of a violation into a small counterexample that a fresh process confirms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from promisecheck.engine.driver import PATIENCE_SECONDS, Driver
from promisecheck.engine.reducer import reduce, renumber
from promisecheck.model.layer import Layer, Scope
from promisecheck.model.program import Program
from promisecheck.model.rule import Rule, Violation
from promisecheck.model.target import Target
from promisecheck.model.trace import Crashed, Hung, Trace, Uncaught

# A hang is cheap to suspect while reducing, and has to be shown at length in the end.
HASTY_SECONDS = PATIENCE_SECONDS / 5
CONFIRM_SECONDS = PATIENCE_SECONDS * 2
MAX_HANGS_IN_REDUCTION = 5
MAX_CANDIDATES = 3000


@dataclass(frozen=True)
class Finding:
    layer: Layer
    program: Program
    trace: Trace
    violation: Violation
    recurs: bool = False


def taints_process(trace: Trace) -> bool:
    """Whether the target may have been left in no state to run another program."""
    return any(isinstance(event, Uncaught | Crashed | Hung) for event in trace)


class Lab:
    def __init__(self, target: Target, layer: Layer, scope: Scope) -> None:
        self.target, self.layer, self.scope = target, layer, scope
        self.driver = Driver(target, layer)
        self.hangs = 0

    def examine(self, sighting: Finding) -> Finding:
        """The best counterexample to be had. It may break a plainer rule than the sighting."""
        rule = sighting.violation.rule
        small = self._reduce(sighting, lambda other: other is rule)
        if rule.last_resort:
            besides = {found.rule for found in self._violations(small.program, small.trace)}
            small = self._reduce(small, lambda other: other is rule or other not in besides)
        for program in dict.fromkeys((renumber(small.program), small.program)):
            if confirmed := self._confirm(program, small.violation.rule):
                return confirmed
        # The reduction leant on state that earlier programs had left in the target.
        if confirmed := self._confirm(sighting.program, rule):
            return confirmed
        return sighting

    def _reduce(self, finding: Finding, accepts: Callable[[Rule], bool]) -> Finding:
        hang_limit, candidates = self.hangs + MAX_HANGS_IN_REDUCTION, MAX_CANDIDATES

        def still_fails(program: Program) -> bool:
            nonlocal finding, candidates
            candidates -= 1
            if not program or self.hangs >= hang_limit or candidates < 0:
                return False
            trace = self._run(self.driver, program, HASTY_SECONDS)
            for violation in self._violations(program, trace):
                if accepts(violation.rule):
                    finding = Finding(self.layer, program, trace, violation)
                    return True
            return False

        reduce(finding.program, still_fails, partial(self.layer.simpler, scope=self.scope))
        return finding

    def _confirm(self, program: Program, rule: Rule) -> Finding | None:
        with Driver(self.target, self.layer, patient=True) as driver:
            trace = self._run(driver, program, CONFIRM_SECONDS)
        for violation in self._violations(program, trace):
            if violation.rule is rule:
                return Finding(self.layer, program, trace, violation, recurs=True)
        return None

    def _run(self, driver: Driver, program: Program, patience: float) -> Trace:
        driver.patience = patience
        trace = driver.run(program)
        self.hangs += isinstance(trace[0], Hung)
        if taints_process(trace):
            driver.close()
        return trace

    def _violations(self, program: Program, trace: Trace) -> list[Violation]:
        return self.layer.judge(program, trace, self.scope).violations
