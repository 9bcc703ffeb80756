"""The result of a run, in the shape of the JSON report."""

from typing import Any, Literal, TypeAlias

from msgspec import Struct

from promisecheck.model.layer import Trait
from promisecheck.model.rule import Profile

REPORT_FORMAT = 1

Status: TypeAlias = Literal["pass", "fail", "known", "unchecked"]


class Counterexample(Struct, frozen=True, kw_only=True):
    layer: str
    """The layer whose steps and events these are; it may build on the rule's own."""
    steps: int
    expected: str
    observed: str
    recurs: bool
    """Whether the program broke the rule again in a fresh process."""
    program: Any
    trace: Any
    snippet: str
    """The body of the reproducer."""
    reproducer: str


class RuleResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    claim: str
    source: str
    status: Status
    exercised: int
    reason: str | None = None
    counterexample: Counterexample | None = None

    @property
    def layer(self) -> str:
        return self.id.partition(".")[0]


class Report(Struct, frozen=True, kw_only=True):
    format: int = REPORT_FORMAT
    target: str
    version: str | None
    runtime: str
    language: str
    traits: dict[str, Trait]
    notes: list[str]
    profile: Profile
    seed: int
    programs: int
    rules: list[RuleResult]

    def with_status(self, status: Status) -> list[RuleResult]:
        return [rule for rule in self.rules if rule.status == status]
