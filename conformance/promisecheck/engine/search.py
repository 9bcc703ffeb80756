"""Searches one layer of one target for broken rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from random import Random
from time import monotonic

from promisecheck.engine.driver import Driver
from promisecheck.engine.lab import HASTY_SECONDS, Finding, Lab
from promisecheck.model.layer import CHUNK_BYTES, Decoder, Layer, Scope
from promisecheck.model.program import Program, weight
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Crashed, Hung, Trace
from promisecheck.model.values import EVERYDAY_KINDS, kinds_in

MOVES = (1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 10, 12, 16, 24)
PROGRAMS_PER_HYPOTHESIS_EXAMPLE = 200
MAX_EXAMINATIONS = 6
"""How often to reduce sightings of one rule that turn out to be something else."""
MAX_HANGS, MAX_RESTARTS = 12, 40
ENOUGH_EXERCISE = 100
"""What a rule needs in order to pass in a search that was cut short."""
LARGEST_HANG = 5000
"""Past this weight, a slow target cannot be told from a stuck one."""


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    programs: int | None = None
    seconds: float | None = None


@dataclass
class Harvest:
    """What searches have learnt about a target."""

    programs: int = 0
    exercised: Counter[Rule] = field(default_factory=Counter)
    findings: dict[Rule, Finding] = field(default_factory=dict)
    doubts: dict[Rule, str] = field(default_factory=dict)
    """Why a rule with no finding cannot be said to pass."""

    def add(self, other: "Harvest") -> None:
        self.programs += other.programs
        self.exercised += other.exercised
        self.findings = other.findings | self.findings
        self.doubts = other.doubts | self.doubts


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
        self, driver: Driver, layer: Layer, scope: Scope, on_program: Callable[[Harvest], None]
    ) -> None:
        self.driver, self.layer, self.scope, self.on_program = driver, layer, scope, on_program
        self.lab = Lab(driver.target, layer, scope)
        self.decode = layer.decoder(scope)
        self.harvest = Harvest()
        self.examinations: Counter[Rule] = Counter()
        self.hangs = self.restarts = 0
        self.child_has_failed = False
        self.avoided_values: set[str] = set()

    def run(self, effort: Effort) -> Harvest:
        """Hypothesis comes last: its draws are not wholly fixed by the seed, so it may only add."""
        budget = self.layer.programs if effort.programs is None else effort.programs
        examples = budget // PROGRAMS_PER_HYPOTHESIS_EXAMPLE
        random = Random(f"{effort.seed} {self.layer.name}")
        programs: Iterable[Program] = islice(self._sweep(random), budget)
        if effort.seconds is not None:
            deadline = monotonic() + effort.seconds
            programs = takewhile(lambda _: monotonic() < deadline, self._sweep(random))
        with self.lab.driver:
            if self._stage(dict.fromkeys(self.layer.examples(self.scope))) and self._stage(
                programs
            ):
                self._stage(islice(self.layer.sizes(self.scope, random), budget))
                self._explore(examples, random)
            else:
                self._doubt_the_little_exercised()
        return self.harvest

    def _sweep(self, random: Random) -> Iterator[Program]:
        while True:
            yield random_program(self.decode, random)

    def _stage(self, programs: Iterable[Program]) -> bool:
        """Whether the stage ran to its end, which a target that keeps dying prevents."""
        self.hangs = self.restarts = 0
        with closing(self.driver.run_all(programs)) as results:
            for program, trace in results:
                self.harvest.programs += 1
                for sighting in self._judge(program, trace):
                    self._examine(sighting)
                self.on_program(self.harvest)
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
            if self._worn_out():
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
        hung, heavy = isinstance(trace[0], Hung), weight(program)
        sightings = []
        for violation in {found.rule: found for found in judgement.violations}.values():
            if hung and heavy > LARGEST_HANG:
                self.harvest.doubts[violation.rule] = f"it is too slow, or stuck, at size {heavy:,}"
            elif self._is_open(violation.rule):
                sightings.append(Finding(self.layer, program, trace, violation))
        self.child_has_failed |= not sightings
        self.hangs += hung
        died = isinstance(trace[0], Crashed | Hung)
        # A large program may have overflowed the stack at any point in the target.
        if died or heavy > LARGEST_HANG or self.layer.left_unusable(trace):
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
        if self.avoided_values & kinds_in(sighting.program):
            return  # It was on its way before we began to steer around those values.
        self.examinations[suspect] += 1
        finding = self.lab.examine(sighting, self.scope)
        rule = finding.violation.rule
        if finding.recurs and rule not in self.scope.broken:
            self.harvest.findings[rule] = finding
            steered = steered_around(finding, self.scope)
            self.avoided_values |= self.scope.values - steered.values
            self.scope = steered
            self.decode = self.layer.decoder(self.scope)
        if finding.recurs and isinstance(finding.trace[0], Hung):
            # The target is known to hang, and a false suspicion now costs no more than a miss.
            self.driver.patience = HASTY_SECONDS
        if finding.recurs:
            self.child_has_failed = True
            if rule is not suspect:
                self.harvest.doubts[suspect] = f"it is hidden behind {rule.id}"
        elif not isinstance(finding.trace[0], Hung):  # One stall may be the machine's.
            if self.child_has_failed:
                self.harvest.doubts[rule] = "it broke only in a process where another rule had"
            else:
                self.harvest.findings.setdefault(rule, finding)
            self._restart()

    def _restart(self) -> None:
        self.driver.close()
        self.restarts += 1
        self.child_has_failed = False

    def _worn_out(self) -> bool:
        return self.hangs >= MAX_HANGS or self.restarts >= MAX_RESTARTS

    def _doubt_the_little_exercised(self) -> None:
        for rule in self.layer.rules:
            if self.harvest.exercised[rule] < ENOUGH_EXERCISE:
                self.harvest.doubts[rule] = (
                    "the search stopped, as the target kept hanging or dying"
                )
