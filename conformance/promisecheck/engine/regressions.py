"""Makes a baseline's record of one layer, and holds a target to it."""

from collections.abc import Iterator
from itertools import chain

from msgspec import structs

from promisecheck.engine.allowances import Cause
from promisecheck.engine.plan import Effort
from promisecheck.engine.recorder import Recorder, release
from promisecheck.engine.triage import Triage
from promisecheck.model.finding import Finding
from promisecheck.model.program import weight
from promisecheck.model.record import Record, unpack
from promisecheck.model.scope import Scope

HINT = "Run with --update-baseline to compare it program by program."


class Regressions:
    """For a layer whose search has ended with failures. `scope` is from before it met any."""

    def __init__(self, triage: Triage, scope: Scope) -> None:
        self.triage, self.scope = triage, scope
        self.layer, self.evidence, self.examiner = triage.layer, triage.evidence, triage.examiner

    def record(self, effort: Effort) -> Record:
        """What only these programs break is examined too, so that it is not put up with unseen."""
        record, suspects = Recorder(self.triage, self.scope, effort).run()
        for suspect in chain(*suspects):
            if suspect.rule not in self.evidence.hidden_behind:
                self.triage.examine(suspect)
        _, varying = Recorder(self.triage, self.scope, effort, record).run()
        if any(not each.ending.is_timeout for each in chain(*varying)):
            return structs.replace(record, checksum="", broken={})
        return record

    def compare(self, record: Record | None) -> None:
        """Add a finding for each rule that is now broken by a program which kept it."""
        by_rule = "only by rule, as"
        if self.layer.real_time:
            self._note(f"{by_rule} it runs on real schedulers.")
        elif record is None:
            lack = "the baseline has no record of its programs under this profile"
            self._note(f"{by_rule} {lack}. {HINT}")
        elif record.release != release():
            self._note(f"{by_rule} the baseline is from promisecheck {record.release}. {HINT}")
        elif not record.checksum:
            self._note(f"{by_rule} its results vary from run to run.")
        elif not self._compare_programs(record):
            self._note(f"{by_rule} its programs are no longer those of the baseline. {HINT}")

    def _compare_programs(self, record: Record) -> bool:
        """Whether they are still those of the record."""
        scope, effort = self.scope, Effort(record.seed, record.programs)
        now, suspects = Recorder(self.triage, scope, effort, record).run()
        if now.checksum != record.checksum:
            return False
        if left_out := len(unpack(now.left_out)):
            risk = "which might hang or kill the target, or take too long"
            self._note(f"without {left_out:,} of its programs, {risk}.")
        for candidates in sorted(suspects, key=lambda each: weight(each[0].program)):
            finding = next(self._confirmed(candidates, scope), None)
            if finding and finding.rule not in scope.broken:
                self.evidence.findings[finding.rule] = finding
                self.evidence.known.discard(finding.rule)
                scope = scope.avoiding(finding.rule)
        return True

    def _note(self, how: str) -> None:
        note = f"The {self.layer.name} layer is compared with the baseline {how}"
        self.evidence.notes["baseline"] = note

    def _confirmed(self, suspects: list[Finding], scope: Scope) -> Iterator[Finding]:
        """Reduced, unless that ends at a known failure, which would hide what is new."""
        for suspect in suspects:
            if isinstance(small := self.examiner.examine(suspect, scope), Cause):
                continue
            if self._is_known(small):
                findings = self.examiner.replay(suspect.program) or []
                yield from (each for each in findings if each.rule is suspect.rule)
            else:
                yield small

    def _is_known(self, finding: Finding) -> bool:
        known = self.evidence.findings.get(finding.rule)
        if not known or finding.rule not in self.evidence.known:
            return False
        is_alike = finding.violation.observation == known.violation.observation
        return is_alike or finding.program == known.program
