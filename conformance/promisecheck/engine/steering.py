"""Keeps a search away from the failures that it has found, so that it reaches what they hide."""

from dataclasses import replace

from promisecheck.engine.lab import Finding
from promisecheck.model.layer import Layer, Scope
from promisecheck.model.program import Program
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Crashed, Hung
from promisecheck.model.values import EVERYDAY_KINDS, kinds_in


def steered_around(finding: Finding, scope: Scope) -> Scope:
    """A scope whose programs avoid the rule that was broken, and the odd values that it took."""
    odd_values = kinds_in(finding.program) - EVERYDAY_KINDS
    return replace(
        scope, broken=scope.broken | {finding.violation.rule}, values=scope.values - odd_values
    )


class Steering:
    def __init__(self, layer: Layer, scope: Scope) -> None:
        self.layer, self.scope = layer, scope
        self.decode = layer.decoder(scope)
        self._avoided_values: set[str] = set()
        self._fatal: set[Rule] = set()

    def avoid(self, finding: Finding) -> None:
        steered = steered_around(finding, self.scope)
        self._avoided_values |= self.scope.values - steered.values
        self.scope, self.decode = steered, self.layer.decoder(steered)
        rule, died = finding.violation.rule, isinstance(finding.trace[0], Crashed | Hung)
        # The rule that takes the blame for any program at all is no guide.
        if died and rule is not self._blame_for_a_hang(self.layer.rules[0].example):
            self._fatal.add(rule)

    def is_pointless(self, program: Program) -> bool:
        """Whether it would only repeat a failure that kills the target, or that hides others."""
        if self._fatal and self._blame_for_a_hang(program) in self._fatal:
            return True
        return bool(self._avoided_values and self._avoided_values & kinds_in(program))

    def aims_at_a_broken_rule(self, shape: Program) -> bool:
        return self._blame_for_a_hang(shape) in self.scope.broken

    def _blame_for_a_hang(self, program: Program) -> Rule:
        return self.layer.judge(program, [Hung()], self.scope).violations[0].rule
