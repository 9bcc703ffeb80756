"""Judges locks and semaphores: who has a slot, and who waits for one."""

from dataclasses import dataclass, field
from typing import NamedTuple

from promisecheck.layers.core.monitor import Broken
from promisecheck.layers.group.monitor.causes import broken
from promisecheck.layers.sync import rules
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule


class SlotRules(NamedTuple):
    bound: Rule
    progress: Rule
    after_cancel: Rule
    """It answers for both of the others, once a waiter has given up."""
    fairness: Rule | None = None


LOCK = SlotRules(
    rules.LOCK_EXCLUDES, rules.FREE_LOCK_IS_TAKEN, rules.LOCK_SURVIVES_CANCEL, rules.LOCK_IS_FAIR
)
SEMAPHORE = SlotRules(
    rules.SEMAPHORE_KEEPS_BOUND, rules.FREE_SLOT_IS_TAKEN, rules.SEMAPHORE_SURVIVES_CANCEL
)


@dataclass
class Slots:
    """Holders and waiters go by the names of their steps `hold`."""

    rules: SlotRules
    capacity: float
    exercised: set[Rule]
    holders: list[Name] = field(default_factory=list)
    has_been_full: bool = False
    waiting: dict[Name, list[Name]] = field(default_factory=dict)
    """Each waiter, with those that were known to be in line when it came."""
    in_line: list[Name] = field(default_factory=list)
    """The waiters at the last idle point."""
    overtaken_by: dict[Name, Name] = field(default_factory=dict)
    gave_up: list[Name] = field(default_factory=list)

    @property
    def is_free(self) -> bool:
        return len(self.holders) < self.capacity

    def ask(self, hold: Name) -> None:
        self.waiting[hold] = self.in_line

    def give_up(self, hold: Name) -> None:
        del self.waiting[hold]
        self.gave_up.append(hold)

    def take(self, hold: Name) -> None:
        if not self.is_free:
            raise self.too_many(hold)
        self._check_turn(hold, "goes after it")
        for earlier in self.waiting.pop(hold):
            self.overtaken_by[earlier] = hold
        if self.has_been_full:
            self.exercised.add(self._blamed(self.rules.progress))
        self.holders.append(hold)
        self.has_been_full |= not self.is_free

    def release(self, hold: Name) -> None:
        self.holders.remove(hold)

    def check_idle(self) -> None:
        for hold, ahead in self.waiting.items():
            if self.is_free:
                rule, given = self._blamed(self.rules.progress), (*self.gave_up, *self.holders)
                raise broken(rule, "gets the free slot", "still waits", hold, *given)
            self._check_turn(hold, "still waits")
            self.exercised.add(self._blamed(self.rules.bound))
            if self.rules.fairness and self.holders[0] in ahead:
                self.exercised.add(self.rules.fairness)
        self.in_line = list(self.waiting)

    def too_many(self, name: Name) -> Broken:
        expected = f"waits for {' or '.join(self.holders[:3])}"
        return broken(self._blamed(self.rules.bound), expected, "goes on", name, *self.holders)

    def _check_turn(self, hold: Name, observed: str) -> None:
        """To be overtaken is wrong only for one that has not been cancelled in the meantime."""
        if self.rules.fairness and (later := self.overtaken_by.get(hold)):
            raise broken(self.rules.fairness, f"goes before {later}", observed, hold, later)

    def _blamed(self, otherwise: Rule) -> Rule:
        return self.rules.after_cancel if self.gave_up else otherwise
