"""Makes a baseline's record of one layer, and holds a target to it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from msgspec import structs

from promisecheck.engine.plan import Effort
from promisecheck.engine.recorder import Recorder, release
from promisecheck.engine.triage import Triage
from promisecheck.model.finding import Finding
from promisecheck.model.program import Program, weight
from promisecheck.model.record import Record, unpack
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope

HINT = "Run with --update-baseline to compare it program by program."


class Regressions:
    """For a layer whose search has ended with failures. `scope` is from before it met any."""

    def __init__(self, triage: Triage, scope: Scope, on_program: Callable[[], None]) -> None:
        self.triage, self.scope, self.on_program = triage, scope, on_program
        self.layer, self.evidence, self.examiner = triage.layer, triage.evidence, triage.examiner

    def record(self, effort: Effort) -> Record:
        """What only these programs break is examined too, so that it is not put up with unseen."""
        record, suspects = self._run_recorder(effort, None)
        for suspect in chain(*suspects.values()):
            if suspect.violation.rule not in self.evidence.hidden_behind:
                self.triage.examine(suspect)
        _, varying = self._run_recorder(effort, record)
        if any(not each.ending.is_timeout for each in chain(*varying.values())):
            return structs.replace(record, checksum="", broken={})
        return record

    def compare(self, record: Record | None) -> None:
        """Add a finding for each rule that is now broken by a program which kept it."""
        if reason := self._obstacle(record):
            self._compare_by_rule(reason)
            return
        assert record
        now, suspects = self._run_recorder(Effort(record.seed, record.programs), record)
        if now.checksum != record.checksum:
            self._compare_by_rule(f"its programs are no longer those of the baseline. {HINT}")
            return
        if left_out := len(unpack(now.left_out)):
            self.evidence.notes["baseline"] = (
                f"The {self.layer.name} layer is compared with the baseline without {left_out:,} "
                "of its programs, which might hang or kill the target, or take too long."
            )
        scope = self.scope
        for candidates in sorted(suspects.values(), key=lambda each: weight(each[0].program)):
            if finding := next(self._confirmed(candidates, scope), None):
                rule = finding.violation.rule
                if rule not in scope.broken:
                    self.evidence.findings[rule] = finding
                    self.evidence.known.discard(rule)
                    scope = replace(scope, broken=scope.broken | {rule})

    def _obstacle(self, record: Record | None) -> str | None:
        if self.layer.real_time:
            return "it runs on real schedulers."
        if record is None:
            return f"the baseline has no record of its programs under this profile. {HINT}"
        if record.release != release():
            return f"the baseline is from promisecheck {record.release}. {HINT}"
        return None if record.checksum else "its results vary from run to run."

    def _compare_by_rule(self, reason: str) -> None:
        self.evidence.notes["baseline"] = (
            f"The {self.layer.name} layer is compared with the baseline only by rule, as {reason}"
        )

    def _run_recorder(
        self, effort: Effort, earlier: Record | None
    ) -> tuple[Record, dict[Rule, list[Finding]]]:
        def admits(program: Program) -> bool:
            return self.triage.admit(program) is program

        def count() -> None:
            self.evidence.programs += 1
            self.on_program()

        recorder = Recorder(self.triage.runner, self.scope, effort, earlier)
        return recorder.run(admits, count), recorder.suspects

    def _confirmed(self, suspects: list[Finding], scope: Scope) -> Iterator[Finding]:
        """Reduced, unless that ends at a known failure, which would hide what is new."""
        for suspect in suspects:
            small = self.examiner.examine(suspect, scope)
            if small.recurs and not self._is_known(small):
                yield small
            elif small.recurs:
                findings = self.examiner.replay(suspect.program) or []
                yield from (
                    each for each in findings if each.violation.rule is suspect.violation.rule
                )

    def _is_known(self, finding: Finding) -> bool:
        rule = finding.violation.rule
        known = self.evidence.findings.get(rule) if rule in self.evidence.known else None
        return known is not None and (
            finding.program == known.program or finding.violation == known.violation
        )
