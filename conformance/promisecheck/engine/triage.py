"""Decides what each violation in a search is: a finding, an echo of one, or mere slowness."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from promisecheck.engine.allowances import LARGE, Allowance
from promisecheck.engine.evidence import Evidence
from promisecheck.engine.examiner import Examiner
from promisecheck.engine.runner import Run, Runner
from promisecheck.engine.scaling import RULED_SIZE, Scaling
from promisecheck.engine.steering import Steering
from promisecheck.model.finding import Finding
from promisecheck.model.program import Program, weight
from promisecheck.model.rule import Rule, Violation
from promisecheck.model.trace import Ending

MAX_EXAMINATIONS, MAX_ALIKE = 12, 3
"""How often to reduce suspects of one rule that turn out to be something else, and those that
read alike. Echoes of one failure tend to, so they leave room for a suspect of another."""
MAX_HANGS, MAX_RESTARTS = 8, 40
EXCUSES = {Ending.HUNG: 1, Ending.GAVE_UP: 5}
"""Timeouts with no cause that may be the machine's. A driver's own waits are in wall time."""


class Triage:
    def __init__(self, runner: Runner, steering: Steering, evidence: Evidence) -> None:
        self.runner, self.steering, self.evidence = runner, steering, evidence
        self.layer, self.allowances = runner.layer, runner.allowances
        self.examiner = Examiner(runner, steering.scope)
        self.scaling = Scaling(self.allowances, steering, evidence)
        self.examinations: dict[Rule, list[str]] = defaultdict(list)
        """The gist of each suspect that was examined."""
        self.stalls: Counter[Ending] = Counter()
        self.hangs = self.restarts = 0
        self.child_has_failed = self.keeps_hanging = False

    def begin_phase(self) -> None:
        self.hangs = self.restarts = 0

    @property
    def must_stop(self) -> bool:
        return self.hangs >= MAX_HANGS or self.restarts + self.runner.strays >= MAX_RESTARTS

    def allowance(self) -> Allowance:
        return self.allowances.short if self.keeps_hanging else self.allowances.usual

    def admit(self, program: Program) -> Program | None:
        """The form in which a program is still worth running, if any."""
        return None if self.steering.is_fatal(program) else self.scaling.fit(program)

    def replay(self, known: Mapping[Rule, Program]) -> None:
        self.allowances.is_in_use |= bool(known)  # Or each known hang would cost the whole wait.
        findings = [self.examiner.confirm(program, rule) for rule, program in known.items()]
        self.evidence.programs += len(findings)
        if self.layer.real_time:  # A known race need not show in its own program each time.
            self.evidence.known.update(known)
        for finding in filter(None, findings):
            self.evidence.known.add(finding.violation.rule)
            self._accept(finding)

    def judge(self, run: Run) -> list[Finding]:
        """Keep the score, and return the violations that are worth a closer look."""
        program, scope = run.program, self.steering.scope
        judgement = self.layer.judge(program, run.trace, scope)
        self.evidence.exercised.update(judgement.exercised)
        if not judgement.violations:
            return []
        violations = {found.rule: found for found in judgement.violations}
        suspects = [
            Finding(self.layer, program, run.trace, violation)
            for violation in violations.values()
            if self._is_open(violation)
        ]
        self.child_has_failed |= not suspects
        died = run.ending is not Ending.COMPLETED
        if died and not suspects and self.steering.learn_from_death(program):
            self.runner.revise(self.admit)
            self.hangs, self.restarts = self.hangs - run.ending.is_timeout, self.restarts - 1
        if run.ending.is_timeout:
            self.hangs += 1
            if not self.keeps_hanging and not scope.broken.isdisjoint(violations):
                self._doubt_known_hang(
                    Finding(self.layer, program, run.trace, judgement.violations[0])
                )
        # A large program may have overflowed the stack at any point in the target.
        if died or weight(program) > LARGE or self.layer.left_unusable(run.trace):
            self._restart()
        return suspects

    def examine(self, suspect: Finding) -> None:
        rule = suspect.violation.rule
        if not self._is_open(suspect.violation):
            return
        explained = self.allowances.explained
        finding = self.examiner.examine(suspect, self.steering.scope)
        if finding.recurs or not finding.ending.is_timeout:
            self.examinations[rule].append(_gist(suspect.violation))
        if finding.recurs:
            self._note_recurring(finding, rule)
        elif finding.ending.is_timeout:
            self._note_timeout(finding, is_explained=self.allowances.explained > explained)
        else:
            self._note_transient(finding)

    def _is_open(self, violation: Violation) -> bool:
        rule, scope = violation.rule, self.steering.scope
        return (
            rule not in scope.broken
            and scope.profile.includes(rule.profile)
            and len(self.examinations[rule]) < MAX_EXAMINATIONS
            and self.examinations[rule].count(_gist(violation)) < MAX_ALIKE
        )

    def _accept(self, finding: Finding) -> None:
        self.evidence.findings[finding.violation.rule] = finding
        self.steering.avoid(finding)
        self.runner.revise(self.admit)

    def _doubt_known_hang(self, timeout: Finding) -> None:
        """A warm-up is charged to the same rule, and would end the search if it went unnoticed."""
        explained = self.allowances.explained
        self.examiner.time(timeout)
        self.keeps_hanging = self.allowances.explained == explained

    def _note_recurring(self, finding: Finding, rule: Rule) -> None:
        self.child_has_failed = True
        if finding.violation.rule not in self.steering.scope.broken:
            self._accept(finding)
        if finding.violation.rule is not rule:
            self.evidence.hidden_behind[rule] = finding.violation.rule

    def _note_timeout(self, finding: Finding, is_explained: bool) -> None:
        """Take one that a fresh process did not repeat. It never fails a rule."""
        self.stalls[finding.ending] += not is_explained
        if not is_explained and self.stalls[finding.ending] > EXCUSES[finding.ending]:
            reason = "it kept timing out, though never in a fresh process"
            self.evidence.doubts[finding.violation.rule] = reason
            return
        self.hangs, self.restarts = self.hangs - 1, self.restarts - 1
        self.keeps_hanging = False
        if is_explained and self.allowances.step_seconds and weight(finding.program) > RULED_SIZE:
            self.scaling.give_up(finding.program)
        else:
            # It may be the only program for its rule.
            again = self.examiner.runner.run(finding.program, self.allowances.usual)
            for suspect in [] if again.ending.is_timeout else self.judge(again):
                self.examine(suspect)
        self.runner.revise(self.admit)

    def _note_transient(self, finding: Finding) -> None:
        """Take another failure that a fresh process did not repeat."""
        rule = finding.violation.rule
        if self.child_has_failed:
            self.evidence.doubts[rule] = "it broke only in a process where another rule had"
        else:
            self.evidence.findings.setdefault(rule, finding)
        self._restart()

    def _restart(self) -> None:
        self.runner.close()
        self.restarts += 1
        self.child_has_failed = False


def _gist(violation: Violation) -> str:
    """What was expected and observed, without the numbers of names and values."""
    return re.sub(r"\d+", "", "\n".join(violation.observation.words()))
