"""Keeps the causes of cancels, and judges whether a cancel that is raised has one."""

from promisecheck.layers.core.monitor import Broken, Monitor, Named
from promisecheck.layers.group import blame, rules, traits
from promisecheck.layers.group import events as e
from promisecheck.layers.group.monitor.state import Cause, Frame, Reach, Stage, Task, Wait, reach
from promisecheck.model.observation import Course
from promisecheck.model.program import Name
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope

NOT_CANCELLED = Reach([], [], [])
MOST_SUBJECTS = 6


def broken(rule: Rule, expected: str, observed: object, *subjects: Name) -> Broken:
    """`expected` follows the first subject. The others are what a script needs to show as well."""
    names = tuple(dict.fromkeys(subjects))[:MOST_SUBJECTS]
    words = f"{names[0]} {observed}" if isinstance(observed, str) else str(observed)
    return Broken(rule, Course(names, f"{names[0]} {expected}", words))


class CauseMonitor(Monitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.is_level = traits.CANCELLATION.of(scope) == "level"
        self.holds_all = traits.SHIELD_HOLDS.of(scope) == "all"
        self.frames: Named[Frame] = Named()
        self.causes: list[Cause] = []
        self.cancelled_early: set[Name] = set()
        """The scopes that were cancelled before they were entered."""
        self.has_native_cancel = False

    # How causes arise

    def on_cancelled(self, event: e.Cancelled) -> None:
        self.has_native_cancel |= event.native
        frame = self.frames.get(event.name)
        if not frame:
            self.cancelled_early.add(event.name)
        elif event.native:
            self.add_direct_cause(frame.task, rules.NATIVE_CANCEL_IS_KEPT, Stage.CERTAIN)
        elif frame is frame.task:
            self.add_cause(frame, rules.CANCEL_IS_DELIVERED, Stage.CERTAIN)
        elif not frame.outcome:
            self.cancel_by_hand(frame)
        else:
            frame.by_hand = True
        self.spread()

    def cancel_by_hand(self, block: Frame) -> None:
        block.by_hand = True
        self.add_cause(block, rules.SCOPE_CANCELS_BLOCK, Stage.CERTAIN)

    def add_cause(self, owner: Frame, rule: Rule, stage: Stage) -> None:
        """A block has one cause at most, as it cancels only once. A task has one a request."""
        if owner.causes and owner is not owner.task:
            cause = owner.causes[0]
            if stage > cause.stage:
                cause.rule, cause.stage = rule, stage
        else:
            self._keep(Cause(rule, owner, self.now, stage, repeats=self.is_level))

    def add_direct_cause(self, task: Task, rule: Rule, stage: Stage) -> None:
        self._keep(Cause(rule, task, self.now, stage, is_direct=True))

    def _keep(self, cause: Cause) -> None:
        cause.owner.causes.append(cause)
        self.causes.append(cause)

    def spread(self) -> None:
        """Pass the causes that there are now on to the groups that may act on them."""

    def settle(self) -> None:
        """At an idle point, the library has done all that it had to do about each cause."""
        for cause in self.causes:
            if cause.stage is Stage.DUE:
                cause.stage = Stage.CERTAIN

    # What they allow and demand

    def around(self, place: Frame) -> Reach:
        return reach(place, self.is_level, self.holds_all) if self.causes else NOT_CANCELLED

    def owed_at(self, place: Frame) -> Cause | None:
        """The innermost cause for which a cancel must be raised here."""
        owed = filter(place.task.is_owed, self.around(place).seen)
        return next((cause for cause in owed if cause.stage is Stage.CERTAIN), None)

    def possible_at(self, place: Frame) -> list[Cause]:
        """The causes for which a cancel may be raised here."""
        return self.around(place).unspent_by(place.task)

    def deliver(self, place: Frame, event: e.Raised, was_needed: bool = True) -> None:
        """A new cancel is raised here. It `was_needed` unless a return would have done as well."""
        task, around = place.task, self.around(place)
        possible = around.unspent_by(task)
        if not possible:
            rule = blame.for_no_cancel(place, around)
            raise broken(rule, "is not cancelled", event, event.name, *self._latest_waits(task))
        if was_needed and (owed := next(filter(task.is_owed, around.seen), None)):
            self.exercised.add(blame.for_delivery(owed, task))
        if not any(cause.repeats for cause in possible):
            task.spent[possible[0]] = self.now
        task.carried = {}
        task.carry(around.seen, is_from_wait=task.wait is not None)
        task.delivered.update(possible)

    def go_on(self, place: Frame) -> None:
        """No cancel is raised here, where a library might have raised one."""
        around = self.around(place)
        if not around.unspent_by(place.task):
            self.exercised.add(blame.for_no_cancel(place, around))

    def lost(self, cause: Cause, wait: Wait, observed: object) -> Broken:
        rule, given = blame.for_delivery(cause, wait.task), self._latest_waits(wait.task)
        return broken(rule, f"raises {e.CANCELLED}", observed, wait.began.name, *given)

    def _latest_waits(self, task: Task) -> list[Name]:
        """Those that have ended since anything was cancelled, which may have taken that cancel."""
        first = self.causes[0].since if self.causes else self.now
        return [wait.began.name for wait in reversed(task.waits) if wait.until > first]
