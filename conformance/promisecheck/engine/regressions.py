"""Records which programs break what, so that a new bug shows under a known rule, or behind one.

The programs are those of a target with no failure, so `scope` is from before the search met any.
Nothing steers them, which makes them the same from run to run.
"""

import zlib
from collections import defaultdict, deque
from collections.abc import Container, Iterator
from contextlib import closing
from itertools import chain, tee

import msgspec

from promisecheck.engine.allowances import LARGE, Cause
from promisecheck.engine.plan import Effort, Plan
from promisecheck.engine.runner import Run
from promisecheck.engine.steering import Steering
from promisecheck.engine.triage import Triage
from promisecheck.model.finding import Finding
from promisecheck.model.program import Program, weight
from promisecheck.model.record import Record, pack, unpack
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Ending

MAX_DEATHS = 30
SUSPECTS_KEPT = 3
"""For each rule, the smallest."""
FAILURES_IN_A_ROW, MAX_FRESH_STARTS = 25, 40
"""So many suggest that a failure has spoilt the process, which would hide all that follows."""
BY_RULE = "only by rule, as"
HINT = "Run with --update-baseline to compare it program by program."


def release() -> str:
    from importlib.metadata import version  # Only now, as it is slow to import.

    return version("promisecheck")


class Recorder:
    def __init__(
        self, triage: Triage, scope: Scope, effort: Effort, earlier: Record | None = None
    ) -> None:
        self.triage, self.scope, self.effort = triage, scope, effort
        self.runner, self.layer = triage.runner.another(), triage.layer
        self.suspects: dict[Rule, list[Finding]] = defaultdict(list)
        self._broke_earlier = {r: unpack(at) for r, at in earlier.broken.items()} if earlier else {}
        self._left_out: Container[int] = unpack(earlier.left_out) if earlier else ()
        judged_by = sorted(scope.features), sorted(scope.traits.items())
        self._checksum = zlib.crc32(msgspec.json.encode(judged_by))
        self._broken: dict[str, set[int]] = defaultdict(set)
        self._unfinished: set[int] = set()
        self._deaths = self._in_a_row = self._restarts = 0

    def run(self) -> tuple[Record, list[list[Finding]]]:
        """The record, and for each rule the suspects among the programs that kept it earlier."""
        numbered = self._numbered_programs()
        places, programs = tee(
            (place, program)
            for place, program in numbered
            if place not in self._left_out and self.triage.admit(program) is program
        )
        with self.runner, closing(self.runner.run_all(program for _, program in programs)) as runs:
            for run, (place, _) in zip(runs, places, strict=True):
                self._note(place, run)
                self.triage.evidence.programs += 1
                self.triage.on_program()
                if self._deaths >= MAX_DEATHS:
                    break
        deque(numbered, maxlen=0)  # The checksum is of them all.
        record = Record(
            layer=self.layer.name,
            profile=self.scope.profile,
            release=release(),
            seed=self.effort.seed,
            programs=self.effort.programs,
            checksum=f"{self._checksum:08x}",
            broken={rule: pack(self._broken[rule]) for rule in sorted(self._broken)},
            left_out=pack(self._unfinished),
        )
        return record, list(self.suspects.values())

    def _numbered_programs(self) -> Iterator[tuple[int, Program]]:
        plan = Plan(Steering(self.layer, self.scope), self.effort)
        for place, program in enumerate(chain(plan.examples(), plan.sweep(), plan.shapes())):
            self._checksum = zlib.crc32(msgspec.json.encode(program), self._checksum)
            self._unfinished.add(place)
            yield place, program

    def _note(self, place: int, run: Run) -> None:
        violations = self.layer.judge(run.program, run.trace, self.scope).violations
        by_rule = {violation.rule.id: violation for violation in reversed(violations)}
        if run.ending is Ending.COMPLETED:
            self._unfinished.remove(place)
            for rule in by_rule:
                self._broken[rule].add(place)
        else:
            self._deaths += 1
        self._in_a_row = self._in_a_row + 1 if violations else 0
        if not violations:
            return
        before = {rule for rule, places in self._broke_earlier.items() if place in places}
        # One that gets past an old failure, now mended, may well meet another that is as old.
        for rule, violation in by_rule.items() if before <= by_rule.keys() else ():
            if rule not in before and self.scope.profile.includes(violation.rule.profile):
                kept = self.suspects[violation.rule]
                kept.append(self.runner.finding(run.program, run.trace, violation))
                kept[:] = sorted(kept, key=lambda each: weight(each.program))[:SUSPECTS_KEPT]
        may_be_spoilt = self._in_a_row >= FAILURES_IN_A_ROW or weight(run.program) > LARGE
        if may_be_spoilt and self._restarts < MAX_FRESH_STARTS:
            self.runner.close()
            self._in_a_row, self._restarts = 0, self._restarts + 1


def make_record(triage: Triage, scope: Scope, effort: Effort) -> Record:
    """What only these programs break is examined too, so that it is not put up with unseen."""
    record, suspects = Recorder(triage, scope, effort).run()
    for suspect in chain(*suspects):
        if suspect.rule not in triage.evidence.hidden_behind:
            triage.examine(suspect)
    _, varying = Recorder(triage, scope, effort, record).run()
    if any(not each.ending.is_timeout for each in chain(*varying)):
        return msgspec.structs.replace(record, checksum="", broken={})
    return record


def compare(triage: Triage, scope: Scope, record: Record | None) -> str | None:
    """Add a finding for each rule that a program newly breaks. Says how that fell short, if so."""
    if triage.layer.real_time:
        return f"{BY_RULE} it runs on real schedulers."
    if record is None:
        return f"{BY_RULE} the baseline has no record of its programs under this profile. {HINT}"
    if record.release != release():
        return f"{BY_RULE} the baseline is from promisecheck {record.release}. {HINT}"
    if not record.checksum:
        return f"{BY_RULE} its results vary from run to run."
    now, suspects = Recorder(triage, scope, Effort(record.seed, record.programs), record).run()
    if now.checksum != record.checksum:
        return f"{BY_RULE} its programs are no longer those of the baseline. {HINT}"
    for candidates in sorted(suspects, key=lambda each: weight(each[0].program)):
        finding = next(_confirmed(triage, candidates, scope), None)
        if finding and finding.rule not in scope.broken:
            triage.evidence.findings[finding.rule] = finding
            triage.evidence.known.discard(finding.rule)
            scope = scope.avoiding(finding.rule)
    left_out, risk = len(unpack(now.left_out)), "might hang or kill the target, or take too long"
    return f"without {left_out:,} of its programs, which {risk}." if left_out else None


def _confirmed(triage: Triage, suspects: list[Finding], scope: Scope) -> Iterator[Finding]:
    """Reduced, unless that ends at a known failure, which would hide what is new."""
    for suspect in suspects:
        if isinstance(small := triage.examiner.examine(suspect, scope), Cause):
            continue
        known = small.rule in triage.evidence.known and triage.evidence.findings.get(small.rule)
        if known and _is_alike(small, known):
            findings = triage.examiner.replay(suspect.program) or []
            yield from (each for each in findings if each.rule is suspect.rule)
        else:
            yield small


def _is_alike(one: Finding, other: Finding) -> bool:
    return one.violation.observation == other.violation.observation or one.program == other.program
