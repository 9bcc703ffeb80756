"""Turns the verdicts of a check into a report."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from promisecheck.engine.check import Check, Verdict
from promisecheck.model.finding import Finding
from promisecheck.model.internal import InternalError
from promisecheck.model.program import all_steps
from promisecheck.model.result import Counterexample, Report, RuleResult

if TYPE_CHECKING:  # A passing run needs no printer.
    from promisecheck.reports.reproducers.reproducer import Reproducer


def build_report(
    check: Check, seed: int, results: list[RuleResult], programs: int, partial: bool = False
) -> Report:
    errors = [evidence.error for evidence in check.evidence.values() if evidence.error]
    notes = (note for evidence in check.evidence.values() for note in evidence.notes.values())
    unprintable = any(r.counterexample and r.counterexample.unprintable for r in results)
    return Report(
        target=check.target.name,
        version=check.hello.version,
        runtime=check.hello.runtime,
        language=check.hello.language,
        traits=check.hello.traits,
        notes=[*check.hello.notes, *notes],
        profile=check.profile,
        seed=seed,
        seeds=[seed],
        programs=programs,
        partial=partial,
        errors=list(dict.fromkeys(error.in_full for error in errors)),
        internal_error=unprintable or any(isinstance(error, InternalError) for error in errors),
        rules=results,
    )


class Results:
    """Makes the result for each verdict. Scripts are written and run beside the search."""

    def __init__(self, check: Check) -> None:
        self.check, self._pool = check, ThreadPoolExecutor()
        self._reproducers: dict[Finding, Future[Reproducer]] = {}
        check.on_finding = self._reproducer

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

    def _reproducer(self, finding: Finding) -> "Future[Reproducer]":
        if finding not in self._reproducers:
            from promisecheck.reports.reproducers.reproducer import checked_reproducer

            job = partial(checked_reproducer, finding, self.check.target, self.check.hello)
            self._reproducers[finding] = self._pool.submit(job)
        return self._reproducers[finding]

    def _counterexample(self, finding: Finding) -> Counterexample:
        violation, reproducer = finding.violation, self._reproducer(finding).result()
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
