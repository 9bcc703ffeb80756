"""The monitor of the group layer."""

from msgspec.structs import replace

from promisecheck.layers.group import blame, rules
from promisecheck.layers.group.monitor.blocks import BlockMonitor
from promisecheck.model.rule import Judgement
from promisecheck.model.trace import Trace


class GroupMonitor(BlockMonitor):
    def judge(self, trace: Trace) -> Judgement:
        judgement = super().judge(trace)
        if not self.has_native_cancel:
            return judgement
        violations = [
            replace(each, rule=blame.after_native_cancel(each.rule))
            for each in judgement.violations
        ]
        kept = judgement.exercised | {rules.NATIVE_CANCEL_IS_HARMLESS}
        return Judgement(violations, set() if violations else kept)
