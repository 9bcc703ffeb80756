"""Judges a condition. It counts wake-ups, and leaves free which waiters get them."""

from dataclasses import dataclass, field
from math import inf

from promisecheck.layers.group.monitor.causes import broken
from promisecheck.layers.sync import rules
from promisecheck.layers.sync.monitor.slots import SlotRules, Slots
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule

ITS_LOCK = SlotRules(
    bound=rules.CONDITION_KEEPS_LOCK,
    progress=rules.CONDITION_KEEPS_LOCK,
    after_cancel=rules.CONDITION_KEEPS_LOCK,
)


@dataclass
class Waiter:
    hold: Name
    was_notified: bool = False
    """There has been a notification since it began, which need not have been for it."""
    owed: float = 0
    """How many other waits must return, before this one may be left waiting."""
    since_then: list[Name] = field(default_factory=list)
    """The holders that have notified since it began, and the waits that have ended."""
    may_inherit: bool = False
    """One of those waits raised a cancel, and may have had a notification to pass on."""


@dataclass
class Condition:
    lock: Slots
    allows_spares: bool
    exercised: set[Rule]
    waiters: dict[Name, Waiter] = field(default_factory=dict)
    wake_ups: int = 0
    """How many more waits may return."""
    history: list[Name] = field(default_factory=list)

    def begin_wait(self, wait: Name, hold: Name) -> None:
        self.lock.release(hold)
        self.waiters[wait] = Waiter(hold)

    def notify(self, count: int | None) -> None:
        if count == 0:
            return
        self.wake_ups += min(count or len(self.waiters), len(self.waiters))
        self.history += self.lock.holders
        for waiter in self.waiters.values():
            waiter.was_notified = True
            waiter.owed += count or inf
            waiter.since_then += self.lock.holders

    def end_wait(self, wait: Name, returns: bool) -> None:
        ended = self.waiters.pop(wait)
        self._regain_lock(wait, ended)
        if returns:
            self._use_wake_up(wait, ended)
        elif self.allows_spares:
            self.wake_ups += 1
        self.history.append(wait)
        for other in self.waiters.values():
            other.since_then.append(wait)
            if returns:
                other.owed -= 1
            elif ended.was_notified and other.was_notified:
                other.may_inherit = True

    def check_idle(self) -> None:
        for wait, waiter in self.waiters.items():
            if not self.lock.is_free:  # Even one that has been woken has to wait for that.
                self.exercised.add(rules.CONDITION_KEEPS_LOCK)
            elif waiter.owed > 0:
                given = *waiter.since_then, *self.waiters
                raise broken(_wake_up_rule(waiter), "is woken", "still waits", wait, *given)
            elif waiter.was_notified:
                self.exercised |= {_wake_up_rule(waiter), self._spare_rule}

    def _regain_lock(self, wait: Name, waiter: Waiter) -> None:
        if not self.lock.is_free:
            raise self.lock.too_many(wait)
        self.lock.holders.append(waiter.hold)
        if waiter.was_notified:  # So another task has had the lock.
            self.exercised.add(rules.CONDITION_KEEPS_LOCK)

    def _use_wake_up(self, wait: Name, waiter: Waiter) -> None:
        if not self.wake_ups:
            raise broken(self._spare_rule, "still waits", "returns", wait, *reversed(self.history))
        self.wake_ups -= 1
        if waiter.was_notified:
            self.exercised.add(_wake_up_rule(waiter))

    @property
    def _spare_rule(self) -> Rule:
        return rules.FEW_SPARE_WAKE_UPS if self.allows_spares else rules.NO_SPARE_WAKE_UP


def _wake_up_rule(waiter: Waiter) -> Rule:
    return rules.NOTICE_SURVIVES_CANCEL if waiter.may_inherit else rules.NOTIFY_WAKES
