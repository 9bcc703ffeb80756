"""Checks a target's reports of unhandled rejections, from one idle point to the next.

Reports are matched by reason, because libraries disagree on which object to report.
"""

from collections import Counter
from collections.abc import Iterable

from promisecheck.layers.promise.monitor.expectations import ExpectedPromise
from promisecheck.layers.promise.rules import host
from promisecheck.model.observation import Count
from promisecheck.model.program import Value
from promisecheck.model.rule import Rule, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.trace import HandledLate, Unhandled


class RejectionReports:
    def __init__(self, scope: Scope) -> None:
        self.judged = "reports" in scope.features
        # We go on past what is known to be wrong with them, as they can still be counted.
        self.takes_back = "late-reports" in scope.features
        self.takes_back &= host.LATE_HANDLING_IS_REPORTED not in scope.broken
        self.trusts_reasons = host.REPORT_HAS_REASON not in scope.broken
        self.reasons: list[Value] = []
        self.taken_back = 0
        self.turned = False
        self.reported: set[ExpectedPromise] = set()
        self.violation: Violation | None = None
        self.exercised: set[Rule] = set()

    def saw_job(self) -> None:
        # Where jobs span turns of the event loop, a report between two of them is fair.
        if self.turned and self.reasons:
            self.judged = False

    def check(self, expected: Iterable[ExpectedPromise], now: int) -> None:
        if self.judged:
            self.violation = self._compare(expected, now)
            self.judged = self.violation is None
            self.reasons, self.turned = [], False

    def _compare(self, expected: Iterable[ExpectedPromise], now: int) -> Violation | None:
        due, all_reasons = [], set()
        for promise in expected:
            if promise.outcome is None or promise.outcome.state == "fulfilled":
                continue
            all_reasons.add(promise.outcome.value)
            if promise.watched_in is not None:
                self.exercised.add(host.HANDLED_IS_NOT_REPORTED)
            elif promise not in self.reported:
                self.exercised.add(host.UNHANDLED_IS_REPORTED)
                self.reported.add(promise)
                due.append(promise.outcome.value)
        if due != self.reasons and (rule := self._rule_broken(due, all_reasons)):
            return Violation(rule, self._miscounted(due), now)
        if due:
            self.exercised.add(host.REPORT_HAS_REASON)
        return self._compare_taken_back(now) if self.takes_back and self.reported else None

    def _miscounted(self, due: list[Value]) -> Count:
        if len(due) != len(self.reasons):
            return Count(Unhandled.named(), len(due), len(self.reasons))
        reason = min(Counter(due) - Counter(self.reasons))
        return Count(Unhandled.named(reason), due.count(reason), self.reasons.count(reason))

    def _rule_broken(self, due: list[Value], all_reasons: set[Value]) -> Rule | None:
        surplus = Counter(self.reasons) - Counter(due)
        if self.trusts_reasons and surplus and all_reasons.issuperset(surplus):
            return host.HANDLED_IS_NOT_REPORTED
        if len(self.reasons) != len(due):
            too_many = len(self.reasons) > len(due)
            return host.HANDLED_IS_NOT_REPORTED if too_many else host.UNHANDLED_IS_REPORTED
        return host.REPORT_HAS_REASON if surplus and self.trusts_reasons else None

    def _compare_taken_back(self, now: int) -> Violation | None:
        # Whether a `then` with no handler for the rejection counts is up to the host.
        least = most = 0
        for promise in self.reported:
            if promise.watched_in is not None:
                least += promise.caught or any(each.caught for each in promise.adopters)
                most += 1
        if least:
            self.exercised.add(host.LATE_HANDLING_IS_REPORTED)
        if least <= self.taken_back <= most:
            return None
        due = least if self.taken_back < least else most
        count = Count(HandledLate.named(), due, self.taken_back)
        return Violation(host.LATE_HANDLING_IS_REPORTED, count, now)
