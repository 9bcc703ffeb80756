"""Prints combinator programs as Python."""

from promisecheck.layers.combinator.steps import Combine, CombineMany, Finally
from promisecheck.model.program import wire_name
from promisecheck.reports.reproducers.promise.printer import variable
from promisecheck.reports.reproducers.promise.python import PromisePython


class CombinatorPython(PromisePython):
    def print_finally(self, step: Finally) -> None:
        self.attach(step, "finally_", [step.callback])

    def print_combine(self, step: Combine) -> None:
        inputs = variable("inputs", step.id)
        self.assign(inputs, f"[{self.use_all(step.inputs)}]")
        self.bookkeep(f'watch_list("{step.id}", {inputs})')
        self.define_promise(step.id, f"target.{wire_name(step.combinator)}({inputs})")

    def print_combine_many(self, step: CombineMany) -> None:
        indexes = f"range({step.size})"
        order = f"reversed({indexes})" if step.timing == "descending" else indexes
        reason = "numbered_error(i)" if self.has_only_exceptions else "i"
        settle_all = f"for i in {order}: rejecters[i]({reason}) if rejects[i] else resolvers[i](i)"
        each = "made[i] if rejects[i] else i" if step.timing == "plain" else "made[i]"
        before = step.timing in ("settled", "plain")
        last = step.rejecting != step.last_differs
        self.do(f"made, resolvers, rejecters = zip(*[target.deferred() for _ in {indexes}])")
        self.assign("rejects", f"[{step.rejecting}] * {step.size - 1} + [{last}]")
        if before:
            self.emit(settle_all)
        inputs = f"[{each} for i in {indexes}]"
        self.define_promise(step.id, f"target.{wire_name(step.combinator)}({inputs})")
        if not before:
            self.emit(settle_all)


PRINTER = CombinatorPython
