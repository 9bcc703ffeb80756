"""Checks a target's reports of unhandled rejections, from one idle point to the next.

Reports are matched by reason, because libraries disagree on which object to report.
"""

from collections import Counter
from collections.abc import Iterable

from promisecheck.layers.promise.fates import Fate
from promisecheck.layers.promise.rules import host
from promisecheck.model.program import Value
from promisecheck.model.rule import Rule, Violation


class RejectionReports:
    def __init__(self, features: frozenset[str]) -> None:
        self.judged = "reports" in features
        self.takes_back = "late-reports" in features
        self.reasons: list[Value] = []
        self.taken_back = 0
        self.turned = False
        self.reported: set[Fate] = set()
        self.violation: Violation | None = None
        self.exercised: set[Rule] = set()

    def saw_job(self) -> None:
        # Where jobs span turns of the event loop, a report between two of them is fair.
        if self.turned and self.reasons:
            self.judged = False

    def check(self, fates: Iterable[Fate]) -> None:
        if self.judged:
            self.violation = self._compare(fates)
            self.judged = self.violation is None
            self.reasons, self.turned = [], False

    def _compare(self, fates: Iterable[Fate]) -> Violation | None:
        due = []
        for fate in fates:
            if fate.outcome is None or fate.outcome.state == "fulfilled":
                continue
            if fate.watched_in is not None:
                self.exercised.add(host.HANDLED_IS_NOT_REPORTED)
            elif fate not in self.reported:
                self.exercised.add(host.UNHANDLED_IS_REPORTED)
                self.reported.add(fate)
                due.append(fate.outcome.value)
        if due != self.reasons and sorted(due) != sorted(self.reasons):
            surplus = Counter(self.reasons) - Counter(due)
            rule = host.HANDLED_IS_NOT_REPORTED if surplus else host.UNHANDLED_IS_REPORTED
            return Violation(rule, _reported(due), _reported(self.reasons))

        return self._compare_taken_back() if self.takes_back and self.reported else None

    def _compare_taken_back(self) -> Violation | None:
        # Whether a `then` with no handler for the rejection counts is up to the host.
        least = sum(any(each.caught for each in (fate, *fate.adopters)) for fate in self.reported)
        most = sum(fate.watched_in is not None for fate in self.reported)
        if least:
            self.exercised.add(host.LATE_HANDLING_IS_REPORTED)
        if least <= self.taken_back <= most:
            return None
        due = least if self.taken_back < least else most
        expected, observed = (f"reports taken back: {count}" for count in (due, self.taken_back))
        return Violation(host.LATE_HANDLING_IS_REPORTED, expected, observed)


def _reported(reasons: list[Value]) -> str:
    return f"reported as unhandled: {', '.join(sorted(reasons)) or 'nothing'}"
