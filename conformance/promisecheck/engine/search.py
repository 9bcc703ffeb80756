"""Searches one layer of one target for broken rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import filterfalse, islice, takewhile
from random import Random
from time import monotonic

from promisecheck.engine.driver import Driver
from promisecheck.engine.harvest import Harvest
from promisecheck.engine.lab import CONFIRM_SECONDS, HASTY_SECONDS, Finding, Lab
from promisecheck.model.layer import CHUNK_BYTES, Decoder, Layer, Scope
from promisecheck.model.program import Program, weight
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Crashed, Hung, Trace
from promisecheck.model.values import EVERYDAY_KINDS, kinds_in

MOVES = (1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 10, 12, 16, 24)
PROGRAMS_PER_HYPOTHESIS_EXAMPLE = 200
MAX_EXAMINATIONS = 4
"""How often to reduce sightings of one rule that turn out to be something else."""
MAX_HANGS, MAX_RESTARTS = 8, 40
MAX_EXCUSES = 10
STALLS_FOR_A_HANG = 3
"""Timeouts that a fresh process does not repeat may be the machine's, until there are so many."""
LARGE = 5000


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    programs: int | None = None
    seconds: float | None = None


def random_program(decode: Decoder, random: Random) -> Program:
    return decode([random.randbytes(CHUNK_BYTES) for _ in range(2 + random.choice(MOVES))])


def steered_around(finding: Finding, scope: Scope) -> Scope:
    """A scope whose programs avoid what set a known failure off, and so reach what it hides."""
    odd_values = kinds_in(finding.program) - EVERYDAY_KINDS
    return replace(
        scope, broken=scope.broken | {finding.violation.rule}, values=scope.values - odd_values
    )


class Search:
    def __init__(
        self,
        driver: Driver,
        layer: Layer,
        scope: Scope,
        harvest: Harvest,
        on_program: Callable[[], None],
    ) -> None:
        self.driver, self.layer, self.scope = driver, layer, scope
        self.harvest, self.on_program = harvest, on_program
        self.lab = Lab(driver.target, layer, scope)
        self.decode = layer.decoder(scope)
        self.examinations: Counter[Rule] = Counter()
        self.avoided_values: set[str] = set()
        self.fatal: set[Rule] = set()
        self.stalls: Counter[Rule] = Counter()
        self.hangs = self.restarts = 0
        self.max_hangs = MAX_HANGS
        self.child_has_failed = False

    def run(self, effort: Effort, known: Mapping[Rule, Program]) -> None:
        """Hypothesis comes last: its draws are not wholly fixed by the seed, so it may only add."""
        budget = effort.programs or self.layer.budget(self.scope)
        random = Random(f"{effort.seed} {self.layer.name}")
        with self.lab.driver:
            self._replay(known)
            examples = filterfalse(
                self._is_pointless, dict.fromkeys(self.layer.examples(self.scope))
            )
            if self._stage(examples) and self._stage(self._sweep(random, budget, effort.seconds)):
                shapes = enumerate(self.layer.sizes(self.scope, random))
                # Rules on size claim the largest, so a small effort does not leave those out.
                sizes = (each for index, each in shapes if index < budget or weight(each) > LARGE)
                self._stage(filter(self._may_end, sizes))
                self._explore(budget // PROGRAMS_PER_HYPOTHESIS_EXAMPLE, random)
            else:
                self.harvest.cut_short = True
        self._prefer_what_recurs()
        # A target that keeps stale handlers strays too, and then a finding explains it.
        if self.driver.strays and not any(f.recurs for f in self.harvest.findings.values()):
            raise self.driver.never_idle()

    def lose_patience(self) -> None:
        """For a target that has worn another search out, so that the whole run ends in time."""
        self.max_hangs, self.lab.max_hangs = 1, 3

    def _replay(self, known: Mapping[Rule, Program]) -> None:
        findings = [self.lab.confirm(program, rule) for rule, program in known.items()]
        self.harvest.programs += len(findings)
        for finding in filter(None, findings):
            self.harvest.known.add(finding.violation.rule)
            self._accept(finding)

    def _sweep(self, random: Random, budget: int, seconds: float | None) -> Iterator[Program]:
        programs = iter(lambda: random_program(self.decode, random), None)
        if seconds is None:
            return islice(programs, budget)
        deadline = monotonic() + seconds
        return takewhile(lambda _: monotonic() < deadline, programs)

    def _may_end(self, program: Program) -> bool:
        """Once the target has died, leave out what would be blamed on a rule that has failed."""
        return not self.restarts or self._blame_for_a_hang(program) not in self.scope.broken

    def _stage(self, programs: Iterable[Program]) -> bool:
        """Whether the stage ran to its end, which a target that keeps dying prevents."""
        self.hangs = self.restarts = 0
        with closing(self.driver.run_all(filter(self.driver.supports, programs))) as results:
            for program, trace in results:
                self.harvest.programs += 1
                for sighting in self._judge(program, trace):
                    self._examine(sighting)
                self.on_program()
                if self._worn_out():
                    return False
        return True

    def _explore(self, examples: int, random: Random) -> None:
        if not examples:
            return
        from promisecheck.engine.strategy import explore  # Hypothesis is slow to import.

        self.hangs = self.restarts = 0
        smallest: list[Finding] = []

        def fails(program: Program) -> bool:
            if self._worn_out() or not self.driver.supports(program):
                return False
            self.harvest.programs += not smallest
            sightings = self._judge(program, self.driver.run(program))
            smallest[:] = sightings or smallest
            return bool(sightings)

        explore(self.decode, fails, examples, random)
        for sighting in smallest:
            self._examine(sighting)

    def _judge(self, program: Program, trace: Trace) -> list[Finding]:
        """Keep the score, and return the violations that are worth a closer look."""
        judgement = self.layer.judge(program, trace, self.scope)
        self.harvest.exercised.update(judgement.exercised)
        if not judgement.violations:
            return []
        hung, size = isinstance(trace[0], Hung), weight(program)
        sightings = []
        for rule, violation in {found.rule: found for found in judgement.violations}.items():
            if hung and rule in self.scope.broken:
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

    def _is_open(self, rule: Rule) -> bool:
        return (
            rule not in self.scope.broken
            and self.scope.profile.includes(rule.profile)
            and self.examinations[rule] < MAX_EXAMINATIONS
        )

    def _examine(self, sighting: Finding) -> None:
        suspect = sighting.violation.rule
        if not self._is_open(suspect):
            return
        finding = self.lab.examine(sighting, self.scope)
        if not finding.recurs:
            self._note_passing(finding)
            return
        self.examinations[suspect] += 1
        self.child_has_failed = True
        if finding.violation.rule not in self.scope.broken:
            self._accept(finding)
        if finding.violation.rule is not suspect:
            self.harvest.echoes[suspect] = finding.violation.rule

    def _accept(self, finding: Finding) -> None:
        self.harvest.findings[finding.violation.rule] = finding
        steered = steered_around(finding, self.scope)
        self.avoided_values |= self.scope.values - steered.values
        self.scope, self.decode = steered, self.layer.decoder(steered)
        rule, died = finding.violation.rule, isinstance(finding.trace[0], Crashed | Hung)
        # The rule that takes the blame for any program at all is no guide.
        if died and rule is not self._blame_for_a_hang(self.layer.rules[0].example):
            self.fatal.add(rule)
        self.driver.withdraw(self._is_pointless)

    def _is_pointless(self, program: Program) -> bool:
        """Whether it would only repeat a known failure that is costly, or that hides others."""
        if self.fatal and self._blame_for_a_hang(program) in self.fatal:
            return True
        return bool(self.avoided_values and self.avoided_values & kinds_in(program))

    def _blame_for_a_hang(self, program: Program) -> Rule:
        return self.layer.judge(program, [Hung()], self.scope).violations[0].rule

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

    def _prefer_what_recurs(self) -> None:
        """A fault that builds up over programs shows anywhere. One true reproducer is enough."""
        findings = self.harvest.findings
        new = [
            rule for rule in findings if findings[rule].recurs and rule not in self.harvest.known
        ]
        for rule in [rule for rule in findings if new and not findings[rule].recurs]:
            del findings[rule]
            self.harvest.echoes[rule] = new[0]

    def _restart(self) -> None:
        self.driver.close()
        self.restarts += 1
        self.child_has_failed = False

    def _worn_out(self) -> bool:
        return self.hangs >= self.max_hangs or self.restarts + self.driver.strays >= MAX_RESTARTS
