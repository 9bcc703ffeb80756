"""Decides what each violation in a search is: a finding, an echo of one, or the machine's fault."""

from collections import Counter
from collections.abc import Mapping

from promisecheck.engine.driver import Driver
from promisecheck.engine.harvest import Harvest
from promisecheck.engine.lab import CONFIRM_SECONDS, HASTY_SECONDS, Finding, Lab
from promisecheck.engine.steering import Steering
from promisecheck.model.program import Program, weight
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Crashed, Hung, Trace

LARGE = 5000
"""A program that weighs more may be slow on a correct target, or overflow its stack."""
MAX_EXAMINATIONS = 4
"""How often to reduce sightings of one rule that turn out to be something else."""
MAX_HANGS, MAX_RESTARTS = 8, 40
MAX_EXCUSES = 10
STALLS_FOR_A_HANG = 3
"""Timeouts that a fresh process does not repeat may be the machine's, until there are so many."""


class Triage:
    def __init__(self, driver: Driver, steering: Steering, harvest: Harvest) -> None:
        self.driver, self.steering, self.harvest = driver, steering, harvest
        self.layer = steering.layer
        self.lab = Lab(driver.target, self.layer, steering.scope)
        self.examinations: Counter[Rule] = Counter()
        self.stalls: Counter[Rule] = Counter()
        self.hangs = self.restarts = 0
        self.child_has_failed = False

    def begin_stage(self) -> None:
        self.hangs = self.restarts = 0

    @property
    def worn_out(self) -> bool:
        return self.hangs >= MAX_HANGS or self.restarts + self.driver.strays >= MAX_RESTARTS

    def replay(self, known: Mapping[Rule, Program]) -> None:
        findings = [self.lab.confirm(program, rule) for rule, program in known.items()]
        self.harvest.programs += len(findings)
        for finding in filter(None, findings):
            self.harvest.known.add(finding.violation.rule)
            self._accept(finding)

    def judge(self, program: Program, trace: Trace) -> list[Finding]:
        """Keep the score, and return the violations that are worth a closer look."""
        judgement = self.layer.judge(program, trace, self.steering.scope)
        self.harvest.exercised.update(judgement.exercised)
        if not judgement.violations:
            return []
        hung, size = isinstance(trace[0], Hung), weight(program)
        sightings = []
        for rule, violation in {found.rule: found for found in judgement.violations}.items():
            if hung and rule in self.steering.scope.broken:
                # It hangs again and again, and a false suspicion costs no more than a miss.
                self.driver.patience = HASTY_SECONDS
            elif hung and size > LARGE and not self.lab.is_quick_when_smaller(program):
                self.harvest.doubts[rule] = f"it is too slow, or stuck, at size {size:,}"
            elif self._is_open(rule):
                sightings.append(Finding(self.layer, program, trace, violation))
        self.child_has_failed |= not sightings
        self.hangs += hung
        died = isinstance(trace[0], Crashed | Hung)
        # A large program may have overflowed the stack at any point in the target.
        if died or size > LARGE or self.layer.left_unusable(trace):
            self._restart()
        return sightings

    def examine(self, sighting: Finding) -> None:
        suspect = sighting.violation.rule
        if not self._is_open(suspect):
            return
        finding = self.lab.examine(sighting, self.steering.scope)
        if not finding.recurs:
            self._note_passing(finding)
            return
        self.examinations[suspect] += 1
        self.child_has_failed = True
        if finding.violation.rule not in self.steering.scope.broken:
            self._accept(finding)
        if finding.violation.rule is not suspect:
            self.harvest.echoes[suspect] = finding.violation.rule

    def _is_open(self, rule: Rule) -> bool:
        scope = self.steering.scope
        return (
            rule not in scope.broken
            and scope.profile.includes(rule.profile)
            and self.examinations[rule] < MAX_EXAMINATIONS
        )

    def _accept(self, finding: Finding) -> None:
        self.harvest.findings[finding.violation.rule] = finding
        self.steering.avoid(finding)
        self.driver.withdraw(self.steering.is_pointless)

    def _note_passing(self, finding: Finding) -> None:
        """Take a failure that a fresh process did not repeat."""
        rule = finding.violation.rule
        if isinstance(finding.trace[0], Hung):
            self.stalls[rule] += 1
            self.driver.patience = CONFIRM_SECONDS
            if len(finding.trace) > 1:
                self._excuse(rule)
                return
            if self.stalls[rule] < STALLS_FOR_A_HANG:
                return
        self.examinations[rule] += 1
        if self.child_has_failed:
            self.harvest.doubts[rule] = "it broke only in a process where another rule had"
        else:
            self.harvest.findings.setdefault(rule, finding)
        self._restart()

    def _excuse(self, rule: Rule) -> None:
        """A driver gave up waiting after milliseconds, which a busy machine does to any target."""
        if self.stalls[rule] <= MAX_EXCUSES:
            self.hangs, self.restarts = self.hangs - 1, self.restarts - 1
        else:
            self.harvest.doubts[rule] = "it kept timing out, though never in a fresh process"

    def _restart(self) -> None:
        self.driver.close()
        self.restarts += 1
        self.child_has_failed = False
