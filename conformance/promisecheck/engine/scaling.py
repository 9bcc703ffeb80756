"""Fits large programs to a target that has turned out to be slow."""

from promisecheck.engine.allowances import LARGE, SMALL, STEP_SECONDS, Allowances
from promisecheck.engine.evidence import Evidence
from promisecheck.engine.reducer import resized
from promisecheck.engine.steering import Steering
from promisecheck.model.program import Program, weight
from promisecheck.model.rule import Rule

BUDGET_SECONDS = 15
"""For all of a layer's programs that are neither small nor large."""
SHARE = 0.1
"""Of what is left of that, for any one program."""
RULED_SIZE = 1000
"""A program with a size above this is there for a rule on size, and no smaller one stands in."""


class Scaling:
    def __init__(self, allowances: Allowances, steering: Steering, evidence: Evidence) -> None:
        self.allowances, self.steering, self.evidence = allowances, steering, evidence
        self.seconds_left: float = BUDGET_SECONDS
        self.too_slow: set[Rule | None] = set()
        self._paid: dict[int, tuple[Program, float]] = {}
        """By identity. A program that has been sent ahead is fitted again when we learn more."""

    def fit(self, program: Program) -> Program | None:
        """The program, a smaller form of it, or nothing."""
        step = self.allowances.step_seconds
        if not step or (size := weight(program)) <= SMALL:
            return program
        self.seconds_left += self._paid.pop(id(program), (program, 0))[1]
        is_for_a_rule = size > LARGE and step < STEP_SECONDS
        if is_for_a_rule and self.steering.blame(program) not in self.too_slow:
            return program
        largest = max(SMALL, int(SHARE * self.seconds_left / step))
        if size <= min(largest, LARGE):
            self._paid[id(program)] = program, size * step
            self.seconds_left -= size * step
            return program
        self._note()
        smaller = resized(program, lambda old: old * min(largest, RULED_SIZE) // size)
        if size <= RULED_SIZE or smaller == program:
            return None
        self.give_up(program)
        return self.fit(smaller)

    def give_up(self, program: Program) -> None:
        """Leave unchecked the rule that it was for."""
        self._note()
        self.too_slow.add(rule := self.steering.blame(program))
        if rule and rule is not self.steering.catch_all:
            self.evidence.doubts[rule] = "the target is too slow for the largest size"

    def _note(self) -> None:
        ms = self.allowances.step_seconds * 1000
        self.evidence.notes["slow"] = (
            f"In the {self.steering.layer.name} layer the target took up to "
            f"{ms:,.2f} ms a step, so large programs were scaled down."
        )
