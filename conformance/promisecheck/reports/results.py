"""Turns the verdicts of a check into a report, with a script for each failure."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from promisecheck.engine.check import Check, Verdict
from promisecheck.engine.threads import thread_pool
from promisecheck.model.finding import Finding
from promisecheck.model.internal import InternalError
from promisecheck.model.program import all_steps
from promisecheck.model.result import Counterexample, Report, RuleResult

if TYPE_CHECKING:  # A passing run needs no printer.
    from promisecheck.reports.reproducers.reproducer import Reproducer


class Results:
    def __init__(self, check: Check, runs_scripts: bool = True) -> None:
        self.check, self.runs_scripts = check, runs_scripts
        self._reproducers: dict[Finding, Reproducer] = {}

    @contextmanager
    def in_background(self) -> Iterator[Callable[[Finding], Future["Reproducer"]]]:
        """Gives a function that starts a finding's script, once. Leaving ends those that run."""
        try:
            with thread_pool() as pool:
                yield cache(lambda finding: pool.submit(self._reproducer, finding))
        except KeyboardInterrupt:
            self.runs_scripts = False  # One may take as long as a hang does.
            raise

    def report(self, results: list[RuleResult], seed: int, programs: int) -> Report:
        check, hello = self.check, self.check.hello
        errors = [each.error for each in check.evidence.values() if each.error]
        unprintable = any(r.counterexample and r.counterexample.unprintable for r in results)
        return Report(
            target=check.target.name,
            version=hello.version,
            runtime=hello.runtime,
            language=hello.language,
            traits=hello.traits,
            notes=[*hello.notes, *check.notes],
            profile=check.profile,
            seed=seed,
            seeds=[seed],
            programs=programs,
            errors=list(dict.fromkeys(error.in_full for error in errors)),
            internal_error=unprintable or any(isinstance(e, InternalError) for e in errors),
            rules=results,
        )

    def of(self, verdict: Verdict) -> RuleResult:
        return RuleResult(
            id=verdict.rule.id,
            claim=verdict.rule.claim,
            source=verdict.rule.source,
            status=verdict.status,
            exercised=verdict.exercised,
            reason=verdict.reason,
            counterexample=self._counterexample(verdict.finding) if verdict.finding else None,
        )

    def _reproducer(self, finding: Finding) -> "Reproducer":
        from promisecheck.reports.reproducers.reproducer import checked_reproducer

        if finding not in self._reproducers:
            target, hello = self.check.target, self.check.hello_in(finding.layer)
            self._reproducers[finding] = checked_reproducer(
                finding, target, hello, self.runs_scripts
            )
        return self._reproducers[finding]

    def _counterexample(self, finding: Finding) -> Counterexample:
        violation, reproducer = finding.violation, self._reproducer(finding)
        expected, observed = violation.observation.words()
        return Counterexample(
            steps=len(all_steps(finding.program)),
            expected=expected,
            observed=observed,
            observation=violation.observation,
            at=violation.at,
            shown_by=violation.shown_by(finding.trace),
            recurs=finding.recurs,
            program=finding.program,
            trace=finding.trace,
            snippet=reproducer.snippet,
            reproducer=reproducer.script,
            reproduces=reproducer.reproduces,
            unprintable=reproducer.unprintable,
        )
