"""Rules, the profiles that require them, and a monitor's judgement of one trace."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from types import ModuleType

from msgspec import Struct

from promisecheck.model.observation import Observation
from promisecheck.model.program import Program
from promisecheck.model.trace import Trace, until_idle


class Profile(StrEnum):
    """Each profile requires all that the ones before it do."""

    APLUS = "aplus"
    STANDARD = "standard"
    EXACT = "exact"

    def includes(self, other: "Profile") -> bool:
        order = list(Profile)
        return order.index(other) <= order.index(self)


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    claim: str
    example: Program
    source: str = "this specification"
    profile: Profile = Profile.STANDARD
    needs: tuple[str, ...] = ()
    """The features that the example uses."""
    optional: bool = False
    """For a target without those features the rule is left out, where others are unchecked."""
    last_resort: bool = False
    """A plainer rule takes the blame if a simpler form of the counterexample breaks that one."""

    @property
    def layer(self) -> str:
        return self.id.partition(".")[0]


def only_with(*features: str) -> partial[Rule]:
    """Makes a rule that is left out for a target without these."""
    return partial(Rule, needs=features, optional=True)


class Violation(Struct, frozen=True):
    rule: Rule
    observation: Observation
    at: int
    """The index of the event at which it was plain."""
    derails: bool = False
    """The rest of the trace meant nothing after it."""

    def shown_by(self, trace: Trace) -> list[int]:
        """The indexes of the events that show it."""
        about, past = self.observation.about, until_idle(trace, self.at)
        alike = (i for i, event in enumerate(past) if any(each.matches(event) for each in about))
        return sorted({self.at, *alike})


class Judgement(Struct, frozen=True):
    violations: list[Violation]
    exercised: set[Rule]
    """The rules that the trace could have broken, and kept."""

    def breach_of(self, rule: Rule) -> Violation | None:
        return next((found for found in self.violations if found.rule is rule), None)


def rules_in(*modules: ModuleType) -> list[Rule]:
    """The rules that modules state, in the order written."""
    found = (value for module in modules for value in vars(module).values())
    return [value for value in found if isinstance(value, Rule)]
