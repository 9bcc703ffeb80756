"""Searches one layer of one target for broken rules, in stages."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from itertools import filterfalse, islice, takewhile
from random import Random
from threading import Thread
from time import monotonic

from promisecheck.engine.driver import Driver
from promisecheck.engine.harvest import Harvest
from promisecheck.engine.lab import Finding
from promisecheck.engine.steering import Steering
from promisecheck.engine.triage import LARGE, Triage
from promisecheck.model.layer import CHUNK_BYTES, Decoder, Layer, Scope
from promisecheck.model.program import Program
from promisecheck.model.rule import Rule

MOVES = (1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 10, 12, 16, 24)
PROGRAMS_PER_HYPOTHESIS_EXAMPLE = 200


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    programs: int | None = None
    seconds: float | None = None


def random_program(decode: Decoder, random: Random) -> Program:
    return decode([random.randbytes(CHUNK_BYTES) for _ in range(2 + random.choice(MOVES))])


class Search:
    def __init__(
        self,
        driver: Driver,
        layer: Layer,
        scope: Scope,
        harvest: Harvest,
        on_program: Callable[[], None],
    ) -> None:
        self.driver, self.layer = driver, layer
        self.harvest, self.on_program = harvest, on_program
        self.steering = Steering(layer, scope)
        self.triage = Triage(driver, self.steering, harvest)

    def run(self, effort: Effort, known: Mapping[Rule, Program]) -> None:
        """Hypothesis comes last: its draws are not wholly fixed by the seed, so it may only add."""
        budget = effort.programs or self.layer.budget(self.steering.scope)
        draws = budget // PROGRAMS_PER_HYPOTHESIS_EXAMPLE
        random = Random(f"{effort.seed} {self.layer.name}")
        with self.triage.lab.driver:
            self.triage.replay(known)
            sweep = self._sweep(random, budget, effort.seconds)
            if self._stage(self._examples()) and self._stage(sweep):
                if draws:  # Hypothesis is slow to import, and shapes leave us waiting.
                    Thread(target=import_module, args=["promisecheck.engine.strategy"]).start()
                self._stage(self._shapes(random, budget))
                self._explore(random, draws)
            else:
                self.harvest.cut_short = True
        self.harvest.prefer_what_recurs()
        # A target that keeps stale handlers strays too, and then a finding explains it.
        if self.driver.strays and not any(f.recurs for f in self.harvest.findings.values()):
            raise self.driver.never_idle()

    def _examples(self) -> Iterator[Program]:
        examples = dict.fromkeys(self.layer.examples(self.steering.scope))
        return filterfalse(self.steering.is_pointless, examples)

    def _sweep(self, random: Random, budget: int, seconds: float | None) -> Iterator[Program]:
        programs = iter(lambda: random_program(self.steering.decode, random), None)
        if seconds is None:
            yield from islice(programs, budget)
        else:
            deadline = monotonic() + seconds
            yield from takewhile(lambda _: monotonic() < deadline, programs)

    def _shapes(self, random: Random, budget: int) -> Iterator[Program]:
        for index, shape in enumerate(self.layer.sizes(self.steering.scope, random)):
            # Rules on size claim the largest, so a small effort does not leave those out.
            due = index < budget or sum(step.weight for step in shape) > LARGE
            # Once shapes have cost a restart, more for a rule that has failed would only cost more.
            if due and not (self.triage.restarts and self.steering.aims_at_a_broken_rule(shape)):
                yield shape

    def _stage(self, programs: Iterable[Program]) -> bool:
        """Whether the stage ran to its end, which a target that keeps dying prevents."""
        self.triage.begin_stage()
        with closing(self.driver.run_all(filter(self.driver.supports, programs))) as results:
            for program, trace in results:
                self.harvest.programs += 1
                for sighting in self.triage.judge(program, trace):
                    self.triage.examine(sighting)
                self.on_program()
                if self.triage.worn_out:
                    return False
        return True

    def _explore(self, random: Random, draws: int) -> None:
        if not draws:
            return
        from promisecheck.engine.strategy import explore

        self.triage.begin_stage()
        smallest: list[Finding] = []

        def fails(program: Program) -> bool:
            if self.triage.worn_out or not self.driver.supports(program):
                return False
            self.harvest.programs += not smallest
            sightings = self.triage.judge(program, self.driver.run(program))
            smallest[:] = sightings or smallest
            return bool(sightings)

        explore(self.steering.decode, fails, draws, random)
        for sighting in smallest:
            self.triage.examine(sighting)
