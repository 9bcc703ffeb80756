"""Judges groups: which tasks they accept, cancel and wait for, and what they raise."""

from collections import Counter

from promisecheck.layers.core.monitor import Broken
from promisecheck.layers.group import blame, rules, traits
from promisecheck.layers.group import events as e
from promisecheck.layers.group.monitor.blocks import BlockMonitor, wrong_end
from promisecheck.layers.group.monitor.causes import broken
from promisecheck.layers.group.monitor.state import Frame, Stage, Task
from promisecheck.model.observation import Measure
from promisecheck.model.scope import Scope


class TaskGroupMonitor(BlockMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.refuses_late = traits.LATE_SPAWN.of(scope) == "refused"
        self.groups_lone_error = traits.LONE_ERROR.of(scope) == "grouped"

    def _live_children(self, group: Frame) -> list[Task]:
        return [child for child in group.children if child.name in self.live]

    # Which tasks it accepts

    def on_spawned(self, event: e.Spawned) -> None:
        super().on_spawned(event)
        task = self.tasks[event.name]
        if (group := task.parent) and not group.outcome:
            task.is_late = bool(group.causes) or any(x.repeats for x in self.around(group).seen)
            is_certain = any(cause.stage is Stage.CERTAIN for cause in group.causes)
            task.must_be_refused = self.refuses_late and is_certain

    def start(self, task: Task) -> None:
        name, group = task.name, task.parent
        if task.must_be_refused:
            raise broken(rules.LATE_SPAWN_IS_REFUSED, "is refused", "begins", name)
        if group and group.outcome and not task.has_started:
            expected, observed = f"ends before {group.name}", f"begins after {group.name} has ended"
            raise broken(rules.WAITS_FOR_CHILDREN, expected, observed, name, group.name)
        super().start(task)

    def drop(self, task: Task) -> None:
        if task.must_be_refused:
            raise broken(rules.LATE_SPAWN_IS_REFUSED, "is refused", "is accepted", task.name)
        super().drop(task)

    def on_refused(self, event: e.Refused) -> None:
        task = self.tasks[event.name]
        del self.live[task.name]
        if not (group := task.parent):
            raise broken(rules.TASK_STARTS, "begins", event, task.name)
        if task.must_be_refused:
            self.exercised.add(rules.LATE_SPAWN_IS_REFUSED)
        if self._takes_tasks(group) and not (task.is_late and self.refuses_late):
            rule = rules.LATE_CHILD_IS_CANCELLED if task.is_late else rules.TASK_STARTS
            raise broken(rule, "begins", event, task.name, group.name)

    def _takes_tasks(self, group: Frame) -> bool:
        if group.outcome:
            return False
        # A task that has been cancelled may be gone, though we never saw it start.
        children = self._live_children(group)
        return not group.body or any(each.has_started or not each.causes for each in children)

    # What makes it cancel them

    def on_body_ended(self, event: e.BodyEnded) -> None:
        super().on_body_ended(event)
        group, body = self.frames[event.name], e.thrown(event.exception)
        if group.kind != "group":
            return
        if body.errors:
            self.add_cause(group, rules.BODY_FAILURE_CANCELS, Stage.DUE)
        elif body.is_cancel:
            self.add_cause(group, rules.CANCEL_REACHES_CHILDREN, Stage.DUE)
        group.has_waited = bool(self._live_children(group))
        self.spread()

    def end_task(self, task: Task, outcome: e.Thrown) -> None:
        super().end_task(task, outcome)
        if task.parent and outcome.errors:
            self.add_cause(task.parent, rules.FAILURE_CANCELS_SIBLINGS, Stage.DUE)
            self.spread()

    def spread(self) -> None:
        """A group that waits for its tasks passes on to them a cancel that comes only once."""
        for group in self._exiting_groups():
            if not all(cause.repeats for cause in self.possible_at(group.outside)):
                self.add_cause(group, rules.CANCEL_REACHES_CHILDREN, Stage.POSSIBLE)

    def settle(self) -> None:
        super().settle()
        for group in self._exiting_groups():
            if cause := self.owed_at(group.outside):
                self.add_cause(group, blame.for_passing_on(cause, group), Stage.CERTAIN)

    def _exiting_groups(self) -> list[Frame]:
        return [block for block in self.open.values() if block.body and block.kind == "group"]

    # What it keeps

    def on_collected(self, event: e.Collected) -> None:
        if not any(block.kind == "group" for block in self.open.values()):
            return
        most = rules.MOST_KEPT
        if event.kept > most:
            kept = Measure(e.Collected.named(), "kept", most, event.kept, "tasks are kept")
            raise Broken(rules.FINISHED_TASK_IS_FREED, kept)
        if event.churned > most:
            self.exercised.add(rules.FINISHED_TASK_IS_FREED)

    # How it ends

    def leave(self, block: Frame, event: e.End, outcome: e.Thrown) -> None:
        if block.kind != "group":
            super().leave(block, event, outcome)
            return
        self._check_children_have_ended(block)
        self._check_group_errors(block, event, outcome)
        if outcome.errors and not outcome.is_cancel:
            self._displace_cancel(block)
        else:
            self.check_cancel(block, event, outcome)
            self._check_interruption(block, event, outcome)

    def _check_children_have_ended(self, group: Frame) -> None:
        for child in self._live_children(group):
            if child.has_started:  # Any other is judged if it starts, or else at idle.
                expected, observed = f"waits for {child.name}", f"ends before {child.name}"
                raise broken(rules.WAITS_FOR_CHILDREN, expected, observed, group.name, child.name)
        if group.has_waited:
            self.exercised |= {rules.WAITS_FOR_CHILDREN, rules.ENDS_WITH_CHILDREN}
        self.exercised.add(rules.NO_STRAY_ERROR)

    def _check_group_errors(self, group: Frame, event: e.End, outcome: e.Thrown) -> None:
        ends = (group.body, *(child.outcome for child in group.children))
        members = [end.nesting for end in ends if end and end.errors]
        if not (members or outcome.errors):
            return
        expected = e.thrown(e.grouped(members))
        is_lone = len(expected.errors) == 1
        if is_lone and not self.groups_lone_error:
            expected = e.thrown(expected.errors[0])
        if expected.errors != outcome.errors:
            wanted, got = Counter(expected.errors), Counter(outcome.errors)
            rule = blame.for_errors((wanted - got) + (got - wanted), rules.ERRORS_COME_OUT_ONCE)
            raise wrong_end(rule, expected.wording, group, event)
        self.exercised.add(blame.for_errors(outcome.errors, rules.ERRORS_COME_OUT_ONCE))
        if self.groups_lone_error:
            rule = rules.ERRORS_KEEP_NESTING
        elif is_lone and not outcome.is_cancel:  # Beside a cancel, an error is not alone.
            rule = rules.LONE_ERROR_IS_BARE
        else:
            return
        if expected.nesting != outcome.nesting:
            if rule not in self.scope.broken:
                rule = blame.for_errors(outcome.errors, rule)
            self.stop_unless_known(wrong_end(rule, expected.wording, group, event))
        self.exercised.add(rule)

    def _displace_cancel(self, group: Frame) -> None:
        """What the errors have displaced is owed again, and any earlier cancel may be resent."""
        task = group.task
        if group.body and group.body.is_cancel:
            task.delivered.difference_update(task.carried)
        task.spent.clear()

    def _check_interruption(self, group: Frame, event: e.End, outcome: e.Thrown) -> None:
        """If a cancel from outside ends children that it waits for, it must not seem to succeed."""
        if group.by_hand or any(x.since < group.body_until for x in self.around(group).seen):
            return
        for child in group.children:
            if child.outcome and child.outcome.is_cancel and not child.causes:
                rule, expected = rules.CANCEL_PASSES_BLOCKS, f"raises {e.CANCELLED}"
                if not outcome.is_cancel:
                    raise broken(rule, expected, event, group.name, child.name)
                self.exercised.add(rule)
