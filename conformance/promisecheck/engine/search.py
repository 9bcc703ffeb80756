"""Searches one layer of one target for broken rules, in phases."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from importlib import import_module
from itertools import filterfalse
from random import Random
from threading import Thread

from promisecheck.engine.evidence import Evidence
from promisecheck.engine.plan import Effort, Plan
from promisecheck.engine.runner import Runner
from promisecheck.engine.steering import Steering
from promisecheck.engine.triage import MAX_HANGS, Triage
from promisecheck.model.finding import Finding
from promisecheck.model.program import Program
from promisecheck.model.rule import Rule
from promisecheck.model.target import CannotCheck

PROGRAMS_PER_HYPOTHESIS_EXAMPLE = 200


class Search:
    def __init__(
        self, runner: Runner, steering: Steering, evidence: Evidence, on_program: Callable[[], None]
    ) -> None:
        self.runner, self.steering = runner, steering
        self.evidence, self.on_program = evidence, on_program
        self.triage = Triage(runner, steering, evidence)

    def run(self, effort: Effort, known: Mapping[Rule, Program]) -> None:
        """Hypothesis comes last: its draws are not wholly fixed by the seed, so it may only add."""
        plan = Plan(self.steering, effort)
        draws = plan.budget // PROGRAMS_PER_HYPOTHESIS_EXAMPLE
        with self.triage.examiner.runner:
            self.triage.replay(known)
            if self._phase(plan.examples()) and self._phase(plan.sweep()):
                if draws:  # Hypothesis is slow to import, and shapes leave us waiting.
                    Thread(target=import_module, args=["promisecheck.engine.strategy"]).start()
                self._phase(filterfalse(self._is_too_costly, plan.shapes()))
                self._explore(plan.random, draws)
            else:
                self.evidence.cut_short = True
        self.evidence.prefer_what_recurs()
        # A target that keeps stale handlers strays too, which a failure here or in a base explains.
        if self.runner.strays and not self.steering.scope.broken:
            raise self.runner.never_idle()
        if self.triage.stalls.total() >= MAX_HANGS and not self.evidence.findings:
            name = self.runner.target.name
            raise CannotCheck(f"{name} kept timing out, though never in a fresh process")

    def _is_too_costly(self, shape: Program) -> bool:
        """Once shapes have cost a restart, more for a rule that has failed would only cost more."""
        return bool(self.triage.restarts) and self.steering.aims_at_a_broken_rule(shape)

    def _phase(self, programs: Iterable[Program]) -> bool:
        """Whether the phase ran to its end, which a target that keeps dying prevents."""
        self.triage.begin_phase()
        admitted = filter(None, map(self.triage.admit, filter(self.runner.supports, programs)))
        with closing(self.runner.run_all(admitted, self.triage.allowance)) as runs:
            for run in runs:
                self.evidence.programs += 1
                for suspect in self.triage.judge(run):
                    self.triage.examine(suspect)
                self.on_program()
                if self.triage.must_stop:
                    return False
        return True

    def _explore(self, random: Random, draws: int) -> None:
        if not draws:
            return
        from promisecheck.engine.strategy import explore

        self.triage.begin_phase()
        smallest: list[Finding] = []

        def fails(program: Program) -> bool:
            usable = self.runner.supports(program) and self.triage.admit(program) == program
            if self.triage.must_stop or not usable:
                return False
            self.evidence.programs += not smallest
            suspects = self.triage.judge(self.runner.run(program, self.triage.allowance()))
            smallest[:] = suspects or smallest
            return bool(suspects)

        explore(self.steering.decode, fails, draws, random)
        for suspect in smallest:
            self.triage.examine(suspect)
