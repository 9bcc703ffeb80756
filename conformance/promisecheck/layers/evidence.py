"""Lets the monitors of the loop and the pool run. It goes once they give observations."""

from promisecheck.layers.monitor import Broken, Monitor, fault
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope
from promisecheck.model.trace import Threw, Uncaught


class Proven(Broken):
    def __init__(self, rule: Rule, expected: str, observed: str, *evidence: str) -> None:
        super().__init__(rule, expected, observed)


class EvidenceMonitor(Monitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.hazards: list[Rule] = []
        """The rules about things that have happened and might harm what follows, oldest first."""

    def culprit(self) -> Rule:
        """The rule to blame if the target stops working now."""
        raise NotImplementedError

    def prove(self, rule: Rule, expected: str, observed: str, *evidence: str) -> None:
        self.flag(rule, expected, observed)

    def note(self, hazard: Rule) -> None:
        if hazard not in self.hazards:
            self.hazards.append(hazard)

    def on_threw(self, event: Threw | Uncaught) -> None:
        raise fault(self.culprit(), event)

    on_uncaught = on_threw
