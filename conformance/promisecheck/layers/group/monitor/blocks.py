"""Judges how blocks end: what timeouts, scopes and shields do with errors and with cancels."""

from promisecheck.layers.core.monitor import Broken
from promisecheck.layers.group import blame, rules, traits
from promisecheck.layers.group import events as e
from promisecheck.layers.group.monitor.causes import broken
from promisecheck.layers.group.monitor.state import Frame, Stage
from promisecheck.layers.group.monitor.tasks import TaskMonitor
from promisecheck.model.rule import Rule
from promisecheck.model.scope import Scope

BLOCKS = frozenset({"group", "timeout", "cancel_scope", "shield"})


def wrong_end(rule: Rule, expected: str, block: Frame, event: e.End) -> Broken:
    """How its body ended shows in the latest wait, and in its children."""
    given = [wait.began.name for wait in block.task.waits[-1:] if wait.since > block.since]
    failed = (each.name for each in block.children if each.outcome and each.outcome.errors)
    return broken(rule, expected, event, block.name, *given, *failed)


class BlockMonitor(TaskMonitor):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.raises_by_hand = traits.CANCELLED_TIMEOUT.of(scope) == "raises"
        self.open: dict[str, Frame] = {}
        """In the order of their entry, so that a block comes before those within it."""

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
            self.cancel_by_hand(block)
        if event.kind == "timeout":
            block.deadline = self.time + event.ms
            self._check_deadline(block)

    def on_clocked(self, event: e.Clocked) -> None:
        super().on_clocked(event)
        for block in self.open.values():
            self._check_deadline(block)
        self.spread()

    def _check_deadline(self, block: Frame) -> None:
        if block.deadline is not None and block.deadline <= self.time:
            block.has_expired = True
            self.add_cause(block, rules.TIMEOUT_FIRES, Stage.DUE)

    def on_body_ended(self, event: e.BodyEnded) -> None:
        block = self.frames[event.name]
        block.body, block.body_until = e.thrown(event.exception), self.now

    def on_idled(self, event: object) -> None:
        super().on_idled(event)
        for task in self.live.values():
            if not task.wait and not any(child.name in self.live for child in task.top.children):
                raise broken(rules.ENDS_WITH_CHILDREN, "ends", "never ends", task.top.name)

    def end(self, event: e.End, outcome: e.Thrown) -> None:
        if block := self.open.pop(event.name, None):
            self.check_errors(event, outcome)
            block.outcome, block.task.top = outcome, block.outside
            block.task.left.append((self.now, block))
            self.leave(block, event, outcome)
        else:
            super().end(event, outcome)

    def leave(self, block: Frame, event: e.End, outcome: e.Thrown) -> None:
        body = block.body or e.NOTHING
        if block.kind == "timeout" and _has_timed_out(body, outcome):
            self._check_timing_out(block, body, event)
        else:
            self._check_errors_pass(block, body, outcome, event)
        self.check_cancel(block, event, outcome)

    # Errors

    def _check_timing_out(self, timeout: Frame, body: e.Thrown, event: e.End) -> None:
        if not body.is_cancel:
            rule = rules.TIMEOUT_NEEDS_CANCEL if timeout.causes else rules.TIMEOUT_IS_NOT_EARLY
        elif timeout.has_expired or (timeout.by_hand and self.raises_by_hand):
            return
        elif timeout.by_hand:
            rule = rules.CANCELLED_TIMEOUT_IS_QUIET
        else:
            rule = rules.TIMEOUT_IS_NOT_EARLY
        raise wrong_end(rule, body.wording, timeout, event)

    def _check_errors_pass(
        self, block: Frame, body: e.Thrown, outcome: e.Thrown, event: e.End
    ) -> None:
        # A block that takes its own cancel out of a group may leave a lone error bare.
        keeps_nesting = body.nesting == outcome.nesting or body.is_cancel
        if body.errors != outcome.errors or not keeps_nesting:
            raise wrong_end(rules.BLOCKS_PASS_ERRORS, body.wording, block, event)
        if body.errors:
            self.exercised.add(rules.BLOCKS_PASS_ERRORS)
        if block.has_expired and not body.is_cancel:
            self.exercised.add(rules.TIMEOUT_NEEDS_CANCEL)

    # Cancels

    def check_cancel(self, block: Frame, event: e.End, outcome: e.Thrown) -> None:
        if block.body and block.body.is_cancel:
            if outcome.is_cancel:
                self._pass_cancel(block, event)
            else:
                self._absorb_cancel(block, event)
                if block.kind == "timeout" and not block.body.errors:
                    self._check_timeout_tells(block, event, outcome)
        elif outcome.is_cancel and isinstance(event, e.Raised):
            self.deliver(block.outside, event)

    def _pass_cancel(self, block: Frame, event: e.End) -> None:
        if rule := self._against_passing(block):
            raise wrong_end(rule, "keeps its cancel to itself", block, event)
        if rule := self._against_absorbing(block):
            self.exercised.add(rule)
        block.task.carry(self.around(block.outside).seen, is_from_wait=False)

    def _absorb_cancel(self, block: Frame, event: e.End) -> None:
        if rule := self._against_absorbing(block):
            raise wrong_end(rule, f"raises {e.CANCELLED}", block, event)
        if rule := self._against_passing(block):
            self.exercised.add(rule)
        for cause in block.task.carried:
            block.task.delivered.discard(cause)
            block.task.spent.pop(cause, None)

    def _against_passing(self, block: Frame) -> Rule | None:
        """The rule that forbids a block to let its body's cancel out, if one does.

        A library that counts requests lets it out even for one that the body has swallowed.
        One that had been raised before the block began gives no such right.
        """
        around, spent = self.around(block.outside), block.task.spent
        outer = around.seen + [cause for cause in around.held if not cause.repeats]
        if any(spent.get(cause, self.now) > block.since for cause in outer):
            return None
        return rules.TIMEOUT_FIRES if block.has_expired else rules.CANCEL_STAYS_IN_BLOCK

    def _against_absorbing(self, block: Frame) -> Rule | None:
        """The rule that forbids a block to keep its body's cancel in, if one does."""
        has_own_cause = block.by_hand or block.has_expired
        for cause, is_sure in block.task.carried.items():
            is_from_outside = not cause.owner.outcome
            if is_from_outside and not cause.repeats and (is_sure or not has_own_cause):
                return blame.for_taking(cause, block)
        return None if has_own_cause else rules.CANCEL_PASSES_BLOCKS

    def _check_timeout_tells(self, timeout: Frame, event: e.End, outcome: e.Thrown) -> None:
        """It has absorbed a cancel. Whether that was the deadline's depends on what came first."""
        if timeout.causes[0].rule is rules.TIMEOUT_FIRES:
            rule = rules.TIMEOUT_FIRES
        elif self.raises_by_hand:
            rule = rules.CANCELLED_TIMEOUT_RAISES
        else:
            if not timeout.has_expired:
                self.exercised.add(rules.CANCELLED_TIMEOUT_IS_QUIET)
            return
        if not outcome.errors:
            raise wrong_end(rule, f"raises {e.TIMED_OUT}", timeout, event)
        self.exercised.add(rule)


def _has_timed_out(body: e.Thrown, outcome: e.Thrown) -> bool:
    return outcome.errors == tuple(sorted((*body.errors, e.TIMED_OUT)))
