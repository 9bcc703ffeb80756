"""Checks a target: a search for each layer that it has, and a verdict for each rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from promisecheck.engine.driver import Driver
from promisecheck.engine.lab import Finding
from promisecheck.engine.search import Effort, Harvest, Search, steered_around
from promisecheck.model.layer import Layer, Scope
from promisecheck.model.result import Status
from promisecheck.model.rule import Profile, Rule
from promisecheck.model.target import Hello, Target


@dataclass(frozen=True)
class Verdict:
    rule: Rule
    status: Status
    exercised: int
    reason: str | None = None
    finding: Finding | None = None


class Check:
    """One target under one profile and effort. Each layer is searched at most once."""

    def __init__(
        self,
        target: Target,
        profile: Profile,
        effort: Effort,
        on_progress: Callable[[Layer, Harvest], None] = lambda layer, harvest: None,
    ) -> None:
        self.target, self.profile, self.effort = target, profile, effort
        self.on_progress = on_progress
        self.harvest = Harvest()
        self.scopes: dict[str, Scope] = {}
        self._hello: Hello | None = None
        self._drivers: dict[str, Driver] = {}

    def __enter__(self) -> "Check":
        return self

    def __exit__(self, *_: object) -> None:
        for driver in self._drivers.values():
            driver.close()

    @property
    def hello(self) -> Hello:
        assert self._hello, "the target is not loaded yet"
        return self._hello

    def load(self, layer: Layer) -> Hello:
        """Load the target, in the child that will then search `layer`."""
        if self._hello is None:
            self._hello = self._driver(layer).hello()
        return self._hello

    def search(self, layers: Sequence[Layer]) -> None:
        hello = self.load(layers[0])
        present = [layer for layer in layers if layer.needs_one_of & hello.features]
        effort = self.effort
        if effort.seconds and present:
            effort = replace(effort, seconds=effort.seconds / len(present))
        for layer in layers:
            if layer.name not in self.scopes:
                scope = Scope(self.profile, hello.features, hello.values, hello.traits)
                self.scopes[layer.name] = scope
                if layer in present:
                    self._search(layer, scope, effort)

    def verdict(self, layer: Layer, rule: Rule) -> Verdict | None:
        """None for a rule that is left out of the report."""
        scope, exercised = self.scopes[layer.name], self.harvest.exercised[rule]
        missing = [feature for feature in rule.needs if feature not in scope.features]
        if not self.profile.includes(rule.profile):
            return None
        if finding := self.harvest.findings.get(rule):
            return Verdict(rule, "fail", exercised, finding=finding)
        if rule.optional and missing:
            return None
        if not layer.needs_one_of & scope.features:
            reason = f"the target has no {layer.lacking}"
        elif missing and not exercised:
            reason = f"the target has no {layer.features[missing[0]]}"
        elif rule in self.harvest.doubts:
            reason = self.harvest.doubts[rule]
        elif not exercised and self.harvest.findings:
            reason = "every program that reached it broke another rule"
        elif not exercised:
            reason = "no program exercised it"
        else:
            return Verdict(rule, "pass", exercised)
        return Verdict(rule, "unchecked", exercised, reason)

    def _search(self, layer: Layer, scope: Scope, effort: Effort) -> None:
        with self._driver(layer) as driver:
            features = driver.hello().features.union(layer.discover(driver.run))
            scope = replace(scope, features=features, values=driver.hello().values)
            for finding in self.harvest.findings.values():
                if finding.layer.name in layer.builds_on:
                    scope = steered_around(finding, scope)
            self.scopes[layer.name] = scope
            search = Search(driver, layer, scope, partial(self.on_progress, layer))
            self.harvest.add(search.run(effort))

    def _driver(self, layer: Layer) -> Driver:
        return self._drivers.setdefault(layer.name, Driver(self.target, layer))
