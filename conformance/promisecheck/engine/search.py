"""Searches one layer of one target for broken rules, in phases."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from importlib import import_module
from itertools import filterfalse, islice
from random import Random
from threading import Thread

from promisecheck.engine.plan import Effort, Plan
from promisecheck.engine.runner import Run
from promisecheck.engine.triage import MAX_HANGS, Triage
from promisecheck.model.finding import Finding
from promisecheck.model.program import Program
from promisecheck.model.rule import Rule
from promisecheck.model.target import CannotCheck
from promisecheck.model.trace import Ending

PROGRAMS_PER_HYPOTHESIS_EXAMPLE = 200
SMALL_PROGRAMS_AT_ONCE = 20


class Search:
    def __init__(self, triage: Triage) -> None:
        self.triage, self.runner = triage, triage.runner
        self.steering, self.evidence = triage.steering, triage.evidence

    def run(self, effort: Effort, known: Mapping[Rule, Program]) -> None:
        """Hypothesis comes last: its draws are not wholly fixed by the seed, so it may only add."""
        plan = Plan(self.steering, effort)
        draws = plan.budget // PROGRAMS_PER_HYPOTHESIS_EXAMPLE
        self.triage.replay(known)
        if self._phase(plan.examples()) and self._phase(plan.sweep()):
            if draws:  # Hypothesis is slow to import, and shapes leave us waiting.
                Thread(target=import_module, args=["promisecheck.engine.strategy"]).start()
            self._phase(filterfalse(self._is_too_costly, plan.shapes()))
            self._cancel_at_every_moment(plan)
            if draws:
                self._explore(plan.random, draws)
        else:
            self.evidence.cut_short = True
        self.evidence.prefer_what_recurs()
        # A target that keeps stale handlers strays too, which a failure here or in a base explains.
        if self.runner.strays and not self.steering.scope.broken:
            raise self.runner.never_idle()
        if self.triage.unexplained.total() >= MAX_HANGS and not self.evidence.findings:
            name = self.runner.target.name
            raise CannotCheck(f"{name} kept timing out, though never in a fresh process")

    def _is_too_costly(self, shape: Program) -> bool:
        """Once shapes have cost a restart, more for a rule that has failed would only cost more."""
        broken = self.steering.scope.broken
        return bool(self.triage.restarts) and self.steering.blame(shape) in broken

    def _cancel_at_every_moment(self, plan: Plan) -> None:
        """Run small programs to see their moments, and then again with a cancel at each."""
        left, small, runs = plan.cancels, plan.small_programs(), list[Run]()
        while left and self._phase(islice(small, SMALL_PROGRAMS_AT_ONCE), runs.append):
            layer, scope = self.runner.layer, self.steering.scope
            runs.sort(key=lambda run: len(run.trace))  # So a small effort still completes some.
            whole = (run for run in runs if run.ending is Ending.COMPLETED)
            reruns = (x for run in whole for x in layer.with_cancels(run.program, run.trace, scope))
            before = self.evidence.programs
            if not self._phase(islice(reruns, left)) or self.evidence.programs == before:
                return
            left -= self.evidence.programs - before
            runs.clear()

    def _phase(
        self, programs: Iterable[Program], on_run: Callable[[Run], object] = lambda run: None
    ) -> bool:
        """Whether the phase ran to its end, which a target that keeps dying prevents."""
        self.triage.restarts.clear()
        admitted = filter(None, map(self.triage.admit, programs))
        with closing(self.runner.run_all(admitted, self.triage.allowance)) as runs:
            for run in runs:
                self.evidence.programs += 1
                on_run(run)
                for suspect in self.triage.judge(run):
                    self.triage.examine(suspect)
                self.triage.on_program()
                if self.triage.must_stop:
                    return False
        return True

    def _explore(self, random: Random, draws: int) -> None:
        from promisecheck.engine.strategy import explore

        self.triage.restarts.clear()
        smallest: list[Finding] = []

        def fails(program: Program) -> bool:
            if self.triage.must_stop or self.triage.admit(program) != program:
                return False
            self.evidence.programs += not smallest
            suspects = self.triage.judge(self.runner.run(program, self.triage.allowance()))
            smallest[:] = suspects or smallest
            return bool(suspects)

        explore(self.steering.decode, fails, draws, random)
        for suspect in smallest:
            self.triage.examine(suspect)
