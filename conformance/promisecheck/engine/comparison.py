"""Finds the smallest programs on which two targets behave differently."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from random import Random
from typing import NamedTuple

from promisecheck.engine.check import Check
from promisecheck.engine.plan import Effort, random_program
from promisecheck.engine.reducer import reduce, renumber
from promisecheck.engine.runner import Run, Runner
from promisecheck.engine.triage import MAX_HANGS
from promisecheck.model.layer import Layer
from promisecheck.model.program import Program, weight
from promisecheck.model.rule import Rule, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import AT_ONCE, Hung, Trace

SHARE_OF_A_SEARCH = 4
MAX_REDUCTIONS = 30
REPEATS = 12
"""Real schedulers vary, so each side must do the same so many times for a difference to count."""


class Kind(NamedTuple):
    in_outcome: bool
    """Other things happened, and not just in another order."""
    cause: tuple[Rule | None, Rule | None] | str
    """The rule that each side breaks, or if both conform, the shape of what differs first."""


@dataclass(frozen=True)
class Difference:
    layer: Layer
    kind: Kind
    program: Program
    left: list[str]
    right: list[str]


class Comparison:
    """One layer of two targets."""

    def __init__(self, left: Check, right: Check, layer: Layer) -> None:
        self.layer = layer
        self.scopes = left.scope(layer), right.scope(layer)
        self.runners = [side.runners[layer.name].another() for side in (left, right)]
        one, other = self.scopes
        traits = dict(one.traits.items() & other.traits.items())
        self.shared = Scope(
            one.profile, one.features & other.features, one.values & other.values, traits
        )
        self.decode = layer.decoder(self.shared)
        self.found: dict[Kind, Difference] = {}
        self.programs = self.hangs = 0
        self.stopped = True
        """Early, after too many hangs or kinds of difference."""

    def search(self, effort: Effort, earlier: Iterable[Difference]) -> list[Difference]:
        """The kinds of difference that the layers it builds on have not shown."""
        inherited = [each for each in earlier if each.layer.name in self.layer.builds_on]
        for difference in inherited:
            self._accept(difference)
        random = Random(f"{effort.seed} {self.layer.name}")
        sweep = iter(lambda: random_program(self.decode, random), None)
        count = effort.programs or self.layer.budget(self.shared) // SHARE_OF_A_SEARCH
        programs = chain(dict.fromkeys(self.layer.examples(self.shared)), islice(sweep, count))
        with self.runners[0], self.runners[1], closing(self._suspects(programs)) as suspects:
            for difference in islice(suspects, MAX_REDUCTIONS):
                self._examine(difference)
        return [each for each in self.found.values() if each not in inherited]

    def _suspects(self, programs: Iterator[Program]) -> Generator[Difference, None, None]:
        runners = [runner.another() for runner in self.runners]
        runnable = (p for p in programs if all(runner.supports(p) for runner in runners))
        seen: set[Kind] = set()
        with runners[0], runners[1]:
            runs = [
                runner.run_all(copy) for runner, copy in zip(runners, tee(runnable), strict=True)
            ]
            for left, right in zip(*runs, strict=True):
                self.programs += 1
                self.hangs += left.ending.is_timeout or right.ending.is_timeout
                difference = self._compare(left.program, left.trace, right.trace)
                if difference and difference.kind not in seen | self.found.keys():
                    seen.add(difference.kind)
                    yield difference
                if self.hangs >= MAX_HANGS:
                    return
        self.stopped = False

    def _examine(self, suspect: Difference) -> None:
        if not self._is_steady(suspect, repeats=2):
            return
        small, tries = suspect, iter(range(500 if weight(suspect.program) < 100 else 50))

        def still_differs(program: Program) -> bool:
            nonlocal small
            usable = program and next(tries, None) is not None and self.hangs < MAX_HANGS
            difference = self._run(program, _hastily) if usable else None
            if difference is None or not self._is_alike(difference, suspect):
                return False
            steady = self._is_steady(difference, repeats=1)
            small = difference if steady else small
            return steady

        reduce(suspect.program, still_differs, lambda node: self.layer.simpler(node, self.shared))
        for runner in self.runners:
            runner.close()
        final = self._run(renumber(small.program), Runner.run_at_length)
        if final and final.kind not in self.found and self._is_steady(final, REPEATS):
            self._accept(final)

    def _accept(self, difference: Difference) -> None:
        """Keep it, and steer around its cause."""
        self.found[difference.kind] = difference
        cause = difference.kind.cause
        if not isinstance(cause, str):
            self.shared = replace(self.shared, broken=self.shared.broken.union(filter(None, cause)))
            self.decode = self.layer.decoder(self.shared)

    def _is_alike(self, difference: Difference, suspect: Difference) -> bool:
        """A reduction may slide into a kind that is known, which shows that it was nothing new."""
        if difference.kind == suspect.kind or difference.kind in self.found:
            return True
        conforming = isinstance(difference.kind.cause, str) and isinstance(suspect.kind.cause, str)
        return conforming and difference.kind.in_outcome == suspect.kind.in_outcome

    def _is_steady(self, difference: Difference, repeats: int) -> bool:
        if Hung().lines() in (difference.left, difference.right):
            return True  # Each repeat would take seconds.
        return all(self._run(difference.program, _as_usual) == difference for _ in range(repeats))

    def _run(self, program: Program, run: Callable[[Runner, Program], Run]) -> Difference | None:
        if not all(runner.supports(program) for runner in self.runners):
            return None
        runs = [run(runner, program) for runner in self.runners]
        self.hangs += sum(each.ending.is_timeout for each in runs)
        return self._compare(program, *(each.trace for each in runs))

    def _compare(self, program: Program, *traces: Trace) -> Difference | None:
        left, right = (self.layer.story(trace, self.shared) for trace in traces)
        if left == right:
            return None
        in_outcome = _happenings(left) != _happenings(right)
        one, other = (
            next((v.rule for v in self._violations(program, trace, scope)), None)
            for trace, scope in zip(traces, self.scopes, strict=True)
        )
        cause = (one, other) if one is not other else _first_divergence(left, right)
        return Difference(self.layer, Kind(in_outcome, cause), program, left, right)

    def _violations(self, program: Program, trace: Trace, scope: Scope) -> list[Violation]:
        scope = replace(scope, broken=self.shared.broken)
        return self.layer.judge(program, trace, scope).violations


def _hastily(runner: Runner, program: Program) -> Run:
    return runner.run(program, runner.allowances.short)


def _as_usual(runner: Runner, program: Program) -> Run:
    return runner.run(program, runner.allowances.usual)


def _happenings(story: list[str]) -> list[str]:
    return sorted(line.removesuffix(AT_ONCE) for line in story)


def _first_divergence(left: list[str], right: list[str]) -> str:
    pairs = zip([*left, ""], [*right, ""], strict=False)
    differing = next(pair for pair in pairs if pair[0] != pair[1])
    # Only the first two words count, without their numbers: the rest are values.
    return " / ".join(
        " ".join(re.findall(r"[a-z]+", line.partition("(")[0])[:2]) for line in differing
    )
