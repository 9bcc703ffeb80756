"""Prints the steps of the group layer, beside those of tasks."""

from itertools import takewhile

from promisecheck.layers.group import events as e
from promisecheck.layers.group import steps as s
from promisecheck.model.program import Idle
from promisecheck.reports.reproducers.layers.tasks import TaskPrinter


class GroupPrinter(TaskPrinter):
    helpers = {"finished": ("", "finished = WeakSet()")}

    def print_group(self, step: s.Group) -> None:
        self.print_block(step, self.call("task_group"), is_async=True)

    def print_spawn(self, step: s.Spawn) -> None:
        if not step.group:
            super().print_spawn(step)
            return
        self.define_task(step.name, step.body)
        with self.captured() as call:
            self.start(step, self.call("start_child", step.group, step.name))
        if not self._may_be_refused(step):
            self.lines += call
            return
        with self.captured() as refusal:
            if self.is_watched(step.name):
                self.append("log", self.quoted(step.name, " is refused"))
        self.clauses({"try": call, "except RuntimeError": refusal})

    def _may_be_refused(self, step: s.Spawn) -> bool:
        """By this library, or by a correct one, where that would end the script with an error."""
        if self.finding:
            return e.Refused(step.name) in self.trace or step in self.program
        bodies = (x.body for x in self.nodes if isinstance(x, s.Group) and x.name == step.group)
        return step not in takewhile(lambda each: isinstance(each, s.Spawn), next(bodies, ()))

    def print_shield_call(self, step: s.ShieldCall) -> None:
        self.define_task(step.task, step.body, takes_own_handle=True)
        self.wait(step.name, self.call("shield_call", step.task))

    def print_churn(self, step: s.Churn) -> None:
        self.clauses({"async def child()": [f"finished.add({self.call('current_task')})"]})
        with self.block("count", "_", step.size):
            self.do(self.call("start_child", step.group, "child"))

    def print_collect(self, step: s.Collect) -> None:
        self.print_idle(Idle())
        self.do("gc.collect()")
        self.note(e.Collected, kept="len(finished)")
