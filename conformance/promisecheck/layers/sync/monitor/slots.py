"""Judges locks, semaphores and conditions."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from promisecheck.layers.group.monitor.state import Wait
from promisecheck.layers.group.monitor.tasks import broken
from promisecheck.layers.sync import rules
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule


class SlotRules(NamedTuple):
    bound: Rule
    progress: Rule
    after_cancel: Rule


RULES = {
    "lock": SlotRules(rules.LOCK_EXCLUDES, rules.FREE_LOCK_IS_TAKEN, rules.LOCK_SURVIVES_CANCEL),
    "semaphore": SlotRules(
        rules.SEMAPHORE_KEEPS_BOUND, rules.FREE_SLOT_IS_TAKEN, rules.SEMAPHORE_SURVIVES_CANCEL
    ),
    "condition": SlotRules(*[rules.CONDITION_KEEPS_LOCK] * 3),
}


@dataclass
class Slots:
    """A lock, a semaphore, or the lock of a condition. Tasks are known by their steps `hold`."""

    kind: str
    capacity: float
    exercised: set[Rule]
    holders: dict[Name, Name] = field(default_factory=dict)
    """By task."""
    waiting: dict[Name, list[Name]] = field(default_factory=dict)
    """Each waiter, with those that were known to wait when it came."""
    queued: list[Name] = field(default_factory=list)
    """The waiters at the last idle point."""
    overtaken: dict[Name, Name] = field(default_factory=dict)
    gave_up: list[Name] = field(default_factory=list)

    @property
    def is_free(self) -> bool:
        return len(self.holders) < self.capacity

    def ask(self, hold: Name) -> None:
        self.waiting[hold] = self.queued

    def give_up(self, hold: Name) -> None:
        del self.waiting[hold]
        self.gave_up.append(hold)

    def take(self, task: Name, hold: Name, wait: Name | None = None) -> None:
        """`wait` is one on a condition, at whose end the task has the lock again."""
        if not self.is_free:
            holders = list(self.holders.values())
            expected, observed = f"waits for {' or '.join(holders[:3])}", "goes on"
            raise broken(
                self._blamed(RULES[self.kind].bound), expected, observed, wait or hold, *holders
            )
        self.holders[task] = hold
        self.overtaken |= dict.fromkeys(self.waiting.pop(hold, ()), hold)
        self.exercised.add(self._blamed(RULES[self.kind].progress))

    def rest(self) -> None:
        for hold in self.waiting:
            if self.is_free:
                rule, given = self._blamed(RULES[self.kind].progress), self.holders.values()
                raise broken(rule, "gets the free slot", "still waits", hold, *self.gave_up, *given)
            if self.kind == "lock" and (later := self.overtaken.get(hold)):
                raise broken(rules.LOCK_IS_FAIR, f"goes before {later}", "still waits", hold, later)
            if self.kind == "lock" and any(
                each in self.waiting[hold] for each in self.holders.values()
            ):
                self.exercised.add(rules.LOCK_IS_FAIR)
            self.exercised.add(RULES[self.kind].bound)
        self.queued = list(self.waiting)

    def _blamed(self, otherwise: Rule) -> Rule:
        return RULES[self.kind].after_cancel if self.gave_up else otherwise


@dataclass
class Waiter:
    hold: Name
    owed: float = 0
    """How many waits must return, before this one may be left waiting."""
    rivals: list[Name] = field(default_factory=list)
    """The waits that have ended since it began, and the holders that have notified."""
    was_notified: bool = False
    has_seen_cancel: bool = False


@dataclass
class Condition(Slots):
    allows_spares: bool = False
    waiters: dict[Name, Waiter] = field(default_factory=dict)
    wake_ups: int = 0
    """How many more waits may return."""
    history: list[Name] = field(default_factory=list)

    def begin_wait(self, wait: Wait) -> None:
        self.waiters[wait.began.name] = Waiter(self.holders.pop(wait.task.name))

    def notify(self, count: int | None) -> None:
        self.wake_ups += min(count or len(self.waiters), len(self.waiters))
        self.history += self.holders.values()
        for waiter in self.waiters.values():
            waiter.owed, waiter.was_notified = waiter.owed + (count or inf), True
            waiter.rivals += self.holders.values()

    def end_wait(self, wait: Wait, returns: bool) -> None:
        name = wait.began.name
        self.take(wait.task.name, self.waiters.pop(name).hold, name)
        self.wake_ups += -1 if returns else self.allows_spares
        if self.wake_ups < 0:
            raise broken(self._spare_rule, "still waits", "returns", name, *reversed(self.history))
        self.history.append(name)
        for other in self.waiters.values():
            other.owed -= returns
            other.rivals.append(name)
            other.has_seen_cancel |= not returns

    def rest(self) -> None:
        super().rest()
        for name, waiter in self.waiters.items() if self.is_free else ():
            rule = rules.NOTICE_SURVIVES_CANCEL if waiter.has_seen_cancel else rules.NOTIFY_WAKES
            if waiter.owed > 0:
                raise broken(rule, "is woken", "still waits", name, *waiter.rivals)
            self.exercised.update([rule, self._spare_rule] * waiter.was_notified)

    @property
    def _spare_rule(self) -> Rule:
        return rules.FEW_SPARE_WAKE_UPS if self.allows_spares else rules.NO_SPARE_WAKE_UP
