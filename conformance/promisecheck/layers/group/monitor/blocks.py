"""Judges how blocks end: groups, timeouts, scopes and shields."""

from collections import Counter

from promisecheck.layers.core.monitor import Broken
from promisecheck.layers.group import blame, rules, traits
from promisecheck.layers.group import events as e
from promisecheck.layers.group.monitor.state import Frame, Stage, Task
from promisecheck.layers.group.monitor.tasks import NOTHING, TaskMonitor, broken
from promisecheck.model.observation import Measure
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope

BLOCKS = frozenset({"group", "timeout", "cancel_scope", "shield"})
End = e.Returned | e.Raised


class BlockMonitor(TaskMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.groups_lone_error = traits.LONE_ERROR.of(scope) == "grouped"
        self.raises_by_hand = traits.CANCELLED_TIMEOUT.of(scope) == "raises"
        self.open: dict[str, Frame] = {}
        """In the order of their entry, so that a group comes before those within it."""

    def on_began(self, event: e.Began) -> None:
        if event.kind in BLOCKS:
            self.enter(event)
        else:
            super().on_began(event)

    def enter(self, event: e.Began) -> None:
        task = self.tasks[event.task]
        block = task.top = Frame(event.name, event.kind, self.now, task.top)
        block.task = task
        self.frames[block.name] = self.open[block.name] = block
        if block.name in self.cancelled_early:
            block.by_hand = True
            self.add_cause(block, rules.SCOPE_CANCELS_BLOCK, Stage.CERTAIN)
        if event.kind == "timeout":
            block.deadline = self.time + event.ms
            self._expire(block)

    def on_clocked(self, event: e.Clocked) -> None:
        super().on_clocked(event)
        for block in self.open.values():
            self._expire(block)
        self.spread()

    def _expire(self, block: Frame) -> None:
        if self._has_expired(block):
            self.add_cause(block, rules.TIMEOUT_FIRES, Stage.DUE)

    def _has_expired(self, block: Frame) -> bool:
        return block.deadline is not None and block.deadline <= self.time

    # What makes a group cancel its tasks

    def on_body_ended(self, event: e.BodyEnded) -> None:
        block = self.frames[event.name]
        body = block.body = e.thrown(event.exception)
        if block.kind == "group":
            if body != NOTHING:
                rule = rules.BODY_FAILURE_CANCELS if body.errors else rules.CANCEL_REACHES_CHILDREN
                self.add_cause(block, rule, Stage.DUE)
            block.has_waited = bool(self._live_children(block))
            self.spread()

    def end_task(self, task: Task, outcome: e.Thrown) -> None:
        super().end_task(task, outcome)
        if task.parent and outcome.errors:
            self.add_cause(task.parent, rules.FAILURE_CANCELS_SIBLINGS, Stage.DUE)
            self.spread()

    def spread(self) -> None:
        """A group that waits for its tasks passes on to them a cancel that comes only once."""
        for group in self._exiting_groups() if self.causes else ():
            if not all(cause.repeats for cause in self.possible_at(_outside(group))):
                self.add_cause(group, rules.CANCEL_REACHES_CHILDREN, Stage.POSSIBLE)

    def settle(self) -> None:
        for group in self._exiting_groups():
            if self.owed_at(_outside(group)):
                self.add_cause(group, rules.CANCEL_REACHES_CHILDREN, Stage.CERTAIN)

    def _exiting_groups(self) -> list[Frame]:
        return [block for block in self.open.values() if block.body and block.kind == "group"]

    def _live_children(self, group: Frame) -> list[Task]:
        return [child for child in group.children if child.name in self.live]

    def on_refused(self, event: e.Refused) -> None:
        task = self.tasks[event.name]
        del self.live[task.name]
        if not (group := task.parent):
            raise broken(rules.TASK_STARTS, "begins", event, task.name)
        # A task that has been cancelled may be gone, though we never saw it start.
        others = [
            each for each in self._live_children(group) if each.has_started or not each.causes
        ]
        if group.causes and self.refuses_late:
            self.exercised.add(rules.LATE_SPAWN_IS_REFUSED)
        elif not group.outcome and (others or not group.body):
            rule = rules.LATE_CHILD_IS_CANCELLED if group.causes else rules.TASK_STARTS
            raise broken(rule, "begins", event, task.name, group.name)

    def on_idled(self, event: object) -> None:
        super().on_idled(event)
        for task in self.live.values():
            if not task.wait and not self._live_children(task.top):
                raise broken(rules.ENDS_WITH_CHILDREN, "ends", "never ends", task.top.name)

    def on_collected(self, event: e.Collected) -> None:
        if event.kept > rules.MOST_KEPT:
            kept = Measure(
                e.Collected.named(), "kept", rules.MOST_KEPT, event.kept, "tasks are kept"
            )
            raise Broken(rules.FINISHED_TASK_IS_FREED, kept)
        if event.churned > rules.MOST_KEPT and any(b.kind == "group" for b in self.open.values()):
            self.exercised.add(rules.FINISHED_TASK_IS_FREED)

    # Leaving a block

    def end(self, event: End, outcome: e.Thrown) -> None:
        if not (block := self.open.pop(event.name, None)):
            return super().end(event, outcome)
        self.check_errors(event, outcome)
        task, body = block.task, block.body or NOTHING
        block.outcome, task.top = outcome, _outside(block)
        task.left.append((self.now, block))
        if block.kind == "group":
            self._check_children(block, event)
            self._check_group_errors(block, body, outcome, event)
        else:
            self._check_errors_pass(block, body, outcome, event)
        if block.kind == "group" and outcome.errors and not outcome.is_cancel:
            self._replace_cancel(block, body)
        elif body.is_cancel and not outcome.is_cancel:
            self._absorb_cancel(block, outcome, event)
        elif body.is_cancel:
            self._pass_cancel(block, event)
        elif outcome.is_cancel and isinstance(event, e.Raised):
            self.deliver(task.top, event)
        return None

    def _wrong(self, rule: Rule, expected: str, block: Frame, event: End) -> Broken:
        """How its body ended shows in the latest wait, and in its children."""
        given = [wait.began.name for wait in block.task.waits[-1:] if wait.since > block.since]
        failed = (each.name for each in block.children if each.outcome and each.outcome.errors)
        return broken(rule, expected, event, block.name, *given, *failed)

    def _check_children(self, group: Frame, event: End) -> None:
        for child in self._live_children(group):
            if child.has_started:  # Any other is judged if it starts, or else at idle.
                expected, observed = f"waits for {child.name}", f"ends before {child.name}"
                raise broken(rules.WAITS_FOR_CHILDREN, expected, observed, group.name, child.name)
        if group.has_waited:
            self.exercised |= {rules.WAITS_FOR_CHILDREN, rules.ENDS_WITH_CHILDREN}
        self.exercised.add(rules.NO_STRAY_ERROR)

    def _check_group_errors(
        self, group: Frame, body: e.Thrown, outcome: e.Thrown, event: End
    ) -> None:
        ends = (body, *(child.outcome or NOTHING for child in group.children))
        members = [end.nesting for end in ends if end.errors]
        if not (members or outcome.errors):
            return
        is_bare = len(members) == 1 and not self.groups_lone_error
        expected = e.thrown(members[0] if is_bare else e.grouped(members))
        words = f"raises {expected.nesting or 'no error'}"
        if expected.errors != outcome.errors:
            wanted, got = Counter(expected.errors), Counter(outcome.errors)
            rule = blame.for_errors((wanted - got) + (got - wanted), rules.ERRORS_COME_OUT_ONCE)
            raise self._wrong(rule, words, group, event)
        self.exercised.add(blame.for_errors(outcome.errors, rules.ERRORS_COME_OUT_ONCE))
        if self.groups_lone_error or len(outcome.errors) == 1:
            rule = rules.LONE_ERROR_IS_BARE if is_bare else rules.ERRORS_KEEP_NESTING
            # Beside a cancel that is on its way out, an error is not alone.
            if expected.nesting != outcome.nesting and not (is_bare and outcome.is_cancel):
                self.stop_unless_known(self._wrong(rule, words, group, event))
            self.exercised.add(rule)

    def _check_errors_pass(
        self, block: Frame, body: e.Thrown, outcome: e.Thrown, event: End
    ) -> None:
        words = f"raises {body.nesting}" if body.errors else "raises no error"
        has_expired = self._has_expired(block)
        if block.kind == "timeout" and _has_timed_out(body, outcome):
            if not body.is_cancel:
                rule = rules.TIMEOUT_NEEDS_CANCEL if block.causes else rules.TIMEOUT_IS_NOT_EARLY
                raise self._wrong(rule, words, block, event)
            if not (has_expired or (block.by_hand and self.raises_by_hand)):
                quiet = rules.CANCELLED_TIMEOUT_IS_QUIET
                rule = quiet if block.by_hand else rules.TIMEOUT_IS_NOT_EARLY
                raise self._wrong(rule, words, block, event)
            return
        # A block that takes its own cancel out of a group may leave a lone error bare.
        if body.errors != outcome.errors or (
            body.nesting != outcome.nesting and not body.is_cancel
        ):
            raise self._wrong(rules.BLOCKS_PASS_ERRORS, words, block, event)
        self.exercised.update([rules.BLOCKS_PASS_ERRORS] * bool(body.errors))
        self.exercised.update([rules.TIMEOUT_NEEDS_CANCEL] * (has_expired and not body.is_cancel))

    def _replace_cancel(self, group: Frame, body: e.Thrown) -> None:
        """What the errors have displaced is owed again, and any earlier cancel may be resent."""
        task = group.task
        task.delivered.difference_update(task.carried if body.is_cancel else ())
        task.spent.clear()

    def _absorb_cancel(self, block: Frame, outcome: e.Thrown, event: End) -> None:
        task, passes = block.task, f"raises {e.CANCELLED}"
        if not (block.by_hand or self._has_expired(block)):
            raise self._wrong(rules.CANCEL_PASSES_BLOCKS, passes, block, event)
        for cause, stage in task.carried.items():
            if not cause.owner.outcome and stage is Stage.CERTAIN and not cause.repeats:
                raise self._wrong(blame.for_taking(cause, block), passes, block, event)
        task.delivered.difference_update(task.carried)
        task.spent.difference_update(task.carried)
        self.exercised.add(rules.CANCEL_STAYS_IN_BLOCK)
        if block.kind != "timeout" or (block.body and block.body.errors):
            return
        rule = rules.TIMEOUT_FIRES
        if block.by_hand:
            is_quiet = not self.raises_by_hand
            rule = rules.CANCELLED_TIMEOUT_IS_QUIET if is_quiet else rules.CANCELLED_TIMEOUT_RAISES
        if not outcome.errors and rule is not rules.CANCELLED_TIMEOUT_IS_QUIET:
            raise self._wrong(rule, f"raises {e.TIMED_OUT}", block, event)
        self.exercised.add(rule)

    def _pass_cancel(self, block: Frame, event: End) -> None:
        """A library that counts requests passes a cancel on for one that was swallowed, too."""
        task = block.task
        around = self.around(task.top)
        if not (around.seen or any(not cause.repeats for cause in around.held)):
            rule = rules.TIMEOUT_FIRES if self._has_expired(block) else rules.CANCEL_STAYS_IN_BLOCK
            raise self._wrong(rule, "keeps its cancel to itself", block, event)
        self.carry(task.top)
        for cause in task.carried:
            self.exercised.add(blame.for_taking(cause, block))


def _outside(block: Frame) -> Frame:
    assert block.parent
    return block.parent


def _has_timed_out(body: e.Thrown, outcome: e.Thrown) -> bool:
    return outcome.errors == tuple(sorted((*body.errors, e.TIMED_OUT)))
