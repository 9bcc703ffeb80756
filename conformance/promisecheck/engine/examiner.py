"""Turns a suspect of a violation into a small counterexample that a fresh process confirms."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from promisecheck.engine.allowances import SMALL
from promisecheck.engine.reducer import reduce, renumber, resized
from promisecheck.engine.runner import Run, Runner
from promisecheck.model.finding import Finding
from promisecheck.model.program import Program, texts, weight
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.values import ODD, kind

MAX_HANGING_CANDIDATES = 10
MAX_CANDIDATES = 2000
MAX_FRESH_PROCESSES = 40
MAX_TIMINGS = 2
"""The first may show only a warm-up."""


class Examiner:
    def __init__(self, runner: Runner, scope: Scope) -> None:
        self.runner, self.layer, self.scope = runner.another(), runner.layer, scope
        self.allowances = runner.allowances
        self.tried: dict[Program, list[Finding]] = {}
        self.hangs = 0
        self.is_hurried = False

    def examine(self, suspect: Finding, scope: Scope) -> Finding:
        """The best counterexample to be had, or the suspect if it does not recur.

        If a simpler form of the program breaks a rule that is known to be broken, the suspect was
        an echo of that failure, and the finding is for that rule.
        """
        self.scope = scope
        if suspect.ending.is_timeout:
            return self._examine_timeout(suspect) or suspect
        self._begin(is_hurried=False)
        if self._repeats(suspect) and (confirmed := self._confirm_small(self._small(suspect))):
            return confirmed
        # It may rest on the state of the process, in which every candidate here would pass.
        confirmed = self.confirm(suspect.program, suspect.violation.rule)
        return self._reduce_in_isolation(confirmed) if confirmed else suspect

    def confirm(self, program: Program, rule: Rule) -> Finding | None:
        return _breach_of(rule, self.in_fresh_process(program))

    def in_fresh_process(self, program: Program) -> list[Finding]:
        with self.runner.another(patient=True) as fresh:
            findings = self.findings_of(fresh.run_at_length(program))
        return [replace(finding, recurs=True) for finding in findings]

    def replay(self, program: Program) -> list[Finding] | None:
        """What a stored program breaks, or None if the target is too slow to tell."""
        findings = self.in_fresh_process(program)
        if findings and findings[0].ending.is_timeout and weight(program) > SMALL:
            with self.runner:
                return findings if self._examine_timeout(findings[0]) else None
        return findings

    def time(self, timeout: Finding) -> bool:
        """Give the next programs their due, if this one ends after all. Says whether it is slow."""
        with self.runner.another() as fresh:
            cold = fresh.run_at_length(timeout.program)
            if cold.ending.is_timeout:
                return False
            warm = fresh.run(timeout.program, self.allowances.long)
        return self.allowances.learn(
            timeout.ending, weight(timeout.program), cold.seconds, warm.seconds
        )

    def findings_of(self, run: Run) -> list[Finding]:
        violations = self.layer.judge(run.program, run.trace, self.scope).violations
        return [Finding(self.layer, run.program, run.trace, each) for each in violations]

    def _examine_timeout(self, suspect: Finding) -> Finding | None:
        """Slowness shrinks with the program, and a hang does not.

        So the smallest program that outlasts a short allowance must outlast a long one too.
        """
        rule = suspect.violation.rule
        for _ in range(MAX_TIMINGS):
            self._begin(is_hurried=True)
            repeats = _breach_of(rule, self._try(suspect.program))
            small = self._small(self._quartered(suspect)) if repeats else suspect
            if confirmed := self._confirm_small(small):
                return confirmed
            if self.time(small) or small is suspect:
                return None
            if weight(suspect.program) <= SMALL:
                break
        # It is not slow, so the reduction leant on what earlier candidates had left behind.
        return self.confirm(suspect.program, rule)

    def _quartered(self, finding: Finding) -> Finding:
        """The reducer has few hangs to spend, and might not get the sizes down."""
        while (quarter := resized(finding.program, lambda size: size // 4)) != finding.program:
            run = self.runner.run(quarter, self.allowances.short)
            if not (smaller := _breach_of(finding.violation.rule, self.findings_of(run))):
                break
            finding = smaller
        return finding

    def _begin(self, is_hurried: bool) -> None:
        self.tried, self.hangs, self.is_hurried = {}, 0, is_hurried

    def _repeats(self, suspect: Finding) -> bool:
        runs = [self.runner.run(suspect.program, self.allowances.usual) for _ in range(2)]
        return bool(self.findings_of(runs[-1]))

    def _small(self, suspect: Finding) -> Finding:
        rule, broken = suspect.violation.rule, self.scope.broken

        def is_alike(other: Finding) -> bool:
            return other.violation.rule is rule and (
                suspect.ending.is_timeout or not other.ending.is_timeout
            )

        small = self._reduce(suspect, is_alike)
        judgement = self.layer.judge(small.program, small.trace, self.scope)
        besides = {violation.rule for violation in judgement.violations}
        odd_values = _odd_values(small.program)

        def explains(other: Finding) -> bool:
            # What a target does in passing, such as calling handlers at once, explains nothing.
            # Nor does a failure on an odd value that the simpler form has brought in.
            return (
                other.violation.rule not in besides
                and other.violation.derails >= suspect.violation.derails
                and _odd_values(other.program) <= odd_values
            )

        small = self._reduce(small, lambda o: explains(o) and o.violation.rule in broken, once=True)
        if rule.last_resort and small.violation.rule not in broken:
            required = self.scope.profile.includes
            small = self._reduce(
                small, lambda o: is_alike(o) or (explains(o) and required(o.violation.rule.profile))
            )
        return small

    def _confirm_small(self, small: Finding) -> Finding | None:
        if small.violation.rule in self.scope.broken:
            return replace(small, recurs=True)
        programs = dict.fromkeys((renumber(small.program), small.program))
        return next(filter(None, (self.confirm(p, small.violation.rule) for p in programs)), None)

    def _reduce_in_isolation(self, finding: Finding) -> Finding:
        """For a target that keeps state between programs, which the first reduction leant on."""
        if finding.ending.is_timeout:
            return finding
        attempts = iter(range(MAX_FRESH_PROCESSES))

        def still_fails(program: Program) -> bool:
            nonlocal finding
            usable = program and self.runner.supports(program) and next(attempts, None) is not None
            confirmed = self.confirm(program, finding.violation.rule) if usable else None
            finding = confirmed or finding
            return confirmed is not None

        reduce(finding.program, still_fails, lambda node: self.layer.simpler(node, self.scope))
        return finding

    def _reduce(
        self, finding: Finding, accepts: Callable[[Finding], bool], once: bool = False
    ) -> Finding:
        start = finding

        def still_fails(program: Program) -> bool:
            nonlocal finding
            if once and finding is not start:
                return False
            candidate = next(filter(accepts, self._try(program)), None)
            finding = candidate or finding
            return candidate is not None

        reduce(finding.program, still_fails, lambda node: self.layer.simpler(node, self.scope))
        return finding

    def _try(self, program: Program) -> list[Finding]:
        affordable = self.hangs < MAX_HANGING_CANDIDATES and len(self.tried) < MAX_CANDIDATES
        if affordable and program and program not in self.tried and self.runner.supports(program):
            run = self.runner.run(
                program, self.allowances.short if self.is_hurried else self.allowances.usual
            )
            self.hangs += run.ending.is_timeout
            self.is_hurried |= run.ending.is_timeout
            self.tried[program] = self.findings_of(run)
        return self.tried.get(program, [])


def _odd_values(program: Program) -> Counter[str]:
    return Counter(filter(ODD.__contains__, map(kind, texts(program))))


def _breach_of(rule: Rule, findings: list[Finding]) -> Finding | None:
    return next((found for found in findings if found.violation.rule is rule), None)
