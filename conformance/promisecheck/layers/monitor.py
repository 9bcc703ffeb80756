"""Lets monitors that still give prose run. It goes once the last of them gives observations."""

from promisecheck.layers.core import monitor as core
from promisecheck.model import rule as model
from promisecheck.model.observation import Error, NoEnd, Prose
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Crashed, Hung, Threw, Uncaught


def Violation(rule: Rule, expected: str, observed: str, derails: bool = False) -> model.Violation:
    return model.Violation(rule, Prose(expected, observed), 0, derails)


class Broken(core.Broken):
    def __init__(self, rule: Rule, expected: str, observed: str) -> None:
        super().__init__(rule, Prose(expected, observed))
        self.violation = Violation(rule, expected, observed, derails=True)


class Monitor(core.Monitor):
    def flag(self, rule: Rule, expected: str, observed: str) -> None:  # type: ignore[override]
        super().flag(rule, Prose(expected, observed))


def fault(rule: Rule, event: Threw | Uncaught | Crashed | Hung) -> Broken:
    seen = Error(event) if isinstance(event, Threw | Uncaught) else NoEnd(event)
    return Broken(rule, *seen.words())
