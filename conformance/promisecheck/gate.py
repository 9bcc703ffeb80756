"""One run, from settings to results. The command and the pytest plugin are faces on this."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec import structs

from promisecheck import targets
from promisecheck.engine.baseline import Baseline
from promisecheck.engine.check import Check, Known, Verdict
from promisecheck.engine.evidence import Evidence
from promisecheck.engine.plan import Effort
from promisecheck.engine.stopping import Closing
from promisecheck.layers.registry import LAYERS
from promisecheck.model.layer import Layer
from promisecheck.model.result import Report, RuleResult
from promisecheck.model.rule import Rule
from promisecheck.model.target import CannotCheck, Target
from promisecheck.reports.results import Results
from promisecheck.selection import parse_programs, select
from promisecheck.settings import Settings

UPDATE = "run with --update-baseline"


def target_of(settings: Settings) -> Target:
    if settings.target is None:
        hint = "Give one, or set target in promisecheck.toml. `promisecheck targets` lists them."
        raise CannotCheck("there is no target to check", hint)
    target = targets.resolve(settings.target, settings.engine, settings.python)
    return replace(target, load_seconds=settings.load_seconds or target.load_seconds)


def baseline_of(settings: Settings) -> Baseline | None:
    if settings.baseline is None:
        return None
    if not Path(settings.baseline).exists():
        raise CannotCheck(f"there is no baseline {settings.baseline}", f"To make it, {UPDATE}.")
    return Baseline.read(Path(settings.baseline))


class Gate(Closing):
    """Searches each layer when one of its rules is first asked for."""

    def __init__(
        self,
        settings: Settings,
        target: Target,
        baseline: Baseline | None,
        recording: Effort | None = None,
    ) -> None:
        self.settings, self.baseline = settings, baseline
        self.selected = select(settings.profile, settings.layers, settings.rules)
        self.layers = [LAYERS[name] for name in dict.fromkeys(r.layer for r in self.selected)]
        self.check = Check(target, settings.profile, LAYERS)
        self.results = Results(self.check)
        self.on_progress: Callable[[], None] = lambda: None
        stored = baseline or Baseline()
        self.known = Known(
            frozenset(self.selected if baseline else ()),
            parse_programs(stored.programs, settings.baseline),
            {each.layer: each for each in stored.records if each.profile is settings.profile},
            recording,
        )

    @classmethod
    def open(cls, settings: Settings) -> Self:
        return cls(settings, target_of(settings), baseline_of(settings))

    def close(self) -> None:
        self.check.close()

    @cached_property
    def rules(self) -> list[Rule]:
        """The selected rules that apply to the target, which this loads."""
        self.check.require_a_layer()
        self.check.load(self.layers)
        # An optional rule that the user or the baseline speaks of must not vanish without a word.
        passing = self.baseline.passing if self.baseline else ()
        named = {*self.settings.rules, *passing, *(rule.id for rule in self.known.programs)}
        return [rule for rule in self.selected if rule.id in named or self.check.applies(rule)]

    @cached_property
    def effort(self) -> Effort:
        assert isinstance(self.settings.seed, int)
        effort = Effort(self.settings.seed, self.settings.programs, self.settings.seconds)
        names = {name for layer in self.layers for name in (layer.name, *layer.builds_on)}
        searched = sum(self.check.has(LAYERS[name]) for name in names)
        return replace(effort, seconds=effort.seconds and effort.seconds / max(searched, 1))

    def result(self, rule: Rule) -> RuleResult:
        return self._against_baseline(*self.search([rule]))

    def search(self, rules: Sequence[Rule] = ()) -> list[Verdict]:
        """For these rules, or else for all. A finding's script runs beside the search."""
        wanted = dict.fromkeys(rules or self.rules)
        layers = [LAYERS[name] for name in dict.fromkeys(rule.layer for rule in wanted)]
        with self.results.in_background() as run_script:

            def on_progress(_: Layer, evidence: Evidence) -> None:
                for rule, finding in evidence.findings.items():
                    if rule in wanted:
                        run_script(finding)
                self.on_progress()

            self.check.on_progress = on_progress
            self.check.search_all(layers, self.effort, self.known)
            verdicts = list(map(self.check.verdict, wanted))
            wait([run_script(each.finding) for each in verdicts if each.finding])
        return verdicts

    def report(self) -> Report:
        """What is known so far, which is everything unless `search` is to come or was stopped."""
        results = [self._against_baseline(self.check.verdict(rule)) for rule in self.rules]
        programs = sum(each.programs for each in self.check.evidence.values())
        return structs.replace(
            self.results.report(results, self.effort.seed, programs),
            partial=not (self.results.runs_scripts and all(map(self._is_settled, self.rules))),
            named=[*self.settings.layers, *self.settings.rules],
        )

    def _is_settled(self, rule: Rule) -> bool:
        return self.check.evidence[rule.layer].finished or not self.check.has(LAYERS[rule.layer])

    def _against_baseline(self, verdict: Verdict) -> RuleResult:
        result, rule = self.results.of(verdict), verdict.rule
        if self.baseline is None or not self._is_settled(rule):
            return result
        entry = self.baseline.entry_for(rule.id)
        change = None
        if verdict.status == "known" and entry:
            return structs.replace(result, reason=entry.reason or None)
        if verdict.status == "fail":
            novelty = "The baseline has another program for it, and this one" if entry else "This"
            change = f"{novelty} is a new failure. Fix it, or {UPDATE} to accept it."
        elif entry and verdict.status == "pass":
            change = f"This known failure now passes. To keep it so, {UPDATE}."
        elif entry and not self.check.evidence[rule.layer].error:
            change = (
                f"This known failure is gone, and it is unchecked: {verdict.reason}. Now {UPDATE}."
            )
        # Any other reason to be unchecked depends on the seed, the effort or the machine.
        elif verdict.is_lacking and rule.id in self.baseline.passing:
            change = (
                f"It passed before, and is now unchecked: {verdict.reason}. "
                f"Restore what it needs, or {UPDATE} to accept that."
            )
        return structs.replace(result, change=change)
